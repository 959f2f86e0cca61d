// The timeline's pointer and keys.

const tip = byId("tip");
const TIP_MARGIN = 8, LEAST_DRAG = 4;

function showTip(text, { clientX, clientY }) {
  tip.textContent = text;
  tip.hidden = !text;
  const { clientWidth, clientHeight } = document.documentElement, { width, height } = tip.getBoundingClientRect();
  const fitsBelow = clientY + 16 + height <= clientHeight - TIP_MARGIN;
  tip.style.left = `${clamp(clientX + 12, TIP_MARGIN, clientWidth - width - TIP_MARGIN)}px`;
  tip.style.top = `${Math.max(fitsBelow ? clientY + 16 : clientY - 12 - height, TIP_MARGIN)}px`;
}

let heldAt = null, wasDragged = false;

canvas.addEventListener("pointerdown", (event) => {
  [heldAt, wasDragged] = [event.clientX, false];
  canvas.setPointerCapture(event.pointerId);
});
canvas.addEventListener("lostpointercapture", () => (heldAt = null));
for (const type of ["pointerleave", "change"]) canvas.addEventListener(type, () => (tip.hidden = true));
canvas.addEventListener("pointermove", (event) => {
  if (heldAt === null) return showTip(describePoint(event.offsetX, event.offsetY), event);
  wasDragged ||= Math.abs(heldAt - event.clientX) >= LEAST_DRAG;
  if (!wasDragged) return;
  pan((heldAt - event.clientX) / view.width);
  heldAt = event.clientX;
});
canvas.addEventListener("click", ({ offsetX, offsetY }) => {
  const row = rowAt(offsetY), span = row && offsetX >= view.gutter && spanAt(row, offsetX);
  if (span && !wasDragged) select(span);
});
canvas.addEventListener("dblclick", (event) => zoom(event.shiftKey ? 4 : 1 / 4, timeOf(event.offsetX)));
canvas.addEventListener("wheel", (event) => {
  if (event.ctrlKey || event.metaKey) zoom(Math.exp(event.deltaY / 200), timeOf(event.offsetX));
  else if (Math.abs(event.deltaX) > Math.abs(event.deltaY)) pan(event.deltaX / view.width);
  else return;
  event.preventDefault();
}, { passive: false });

const filledRows = rows.filter((row) => row.spans.length > 0);

function changeRow(by) {
  const row = filledRows[filledRows.indexOf(view.span.row) + by], middle = (view.span.start + view.span.end) / 2;
  if (row) visit(greatest(row.spans, ({ start, end }) => Math.min(middle - start, end - middle)));
}

function enterTimeline() {
  const row = filledRows.find((candidate) => !candidate.peak);
  if (row) visit(row.spans.find(isInView) ?? row.spans[0]);
}

const spanKeys = {
  ArrowLeft: () => step(-1, view.span.row.spans),
  ArrowRight: () => step(1, view.span.row.spans),
  ArrowUp: () => changeRow(-1),
  ArrowDown: () => changeRow(1),
  Home: () => visit(view.span.row.spans[0]),
  End: () => visit(view.span.row.spans.at(-1)),
  Enter: () => byId("back").querySelector("button")?.click(),
};

const zoomOnSpan = (factor) => zoom(factor, view.span && isInView(view.span) ? clamp((view.span.start + view.span.end) / 2, view.from, view.to) : undefined);

const pageKeys = {
  w: () => zoomOnSpan(1 / 1.5),
  s: () => zoomOnSpan(1.5),
  a: () => pan(-0.2),
  d: () => pan(0.2),
  n: () => view.span && step(1),
  p: () => view.span && step(-1),
  escape: clear,
};

const isPlain = (event) => !event.ctrlKey && !event.metaKey && !event.altKey;

canvas.addEventListener("keydown", (event) => {
  if (!isPlain(event) || !spanKeys[event.key]) return;
  event.preventDefault();
  (view.span ? spanKeys[event.key] : enterTimeline)();
});
addEventListener("keydown", (event) => isPlain(event) && pageKeys[event.key.toLowerCase()]?.());
byId("zoom-in").addEventListener("click", () => zoomOnSpan(1 / 2));
byId("zoom-out").addEventListener("click", () => zoomOnSpan(2));
byId("fit").addEventListener("click", () => zoom(Infinity));

