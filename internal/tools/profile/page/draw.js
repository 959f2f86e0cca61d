// Draws the timeline on a canvas that covers only what is in view.

const pen = canvas.getContext("2d");
const FONT = "12px system-ui, sans-serif", BAR = TRACK - 6, FADED = 0.15;
let colour;

// On a scaled screen, edges between the screen's own pixels would show as seams.
const snap = (at) => Math.round(at * devicePixelRatio) / devicePixelRatio;

function fill(name, x, y, across, down) {
  pen.fillStyle = colour(name);
  pen.fillRect(snap(x), y, snap(x + across) - snap(x), down);
}

const widthOf = (text) => pen.measureText(text).width;

function fitted(text, room) {
  const needed = widthOf(text);
  return needed > room ? `${text.slice(0, Math.max(Math.floor((text.length * room) / needed) - 2, 0))}…` : text;
}

function write(style, text, x, y, room = Infinity) {
  pen.fillStyle = style;
  pen.fillText(fitted(text, room), x, y);
}

// extent returns the pixels that a span takes in view, and at least `least` of them.
function extent(span, least) {
  const edge = view.gutter + view.width, left = clamp(Math.round(xOf(span.start)), view.gutter, edge - least);
  return { left, across: clamp(Math.round(xOf(span.end)) - left, least, edge - left) };
}

const barHeight = (busy) => (busy >= 0.5 ? BAR : Math.round(5 + busy * BAR));

// What is picked out must show however little time it took.
const pickedHeight = (busy) => (view.choice ? BAR : barHeight(busy));

function drawPixels(spans, y, heightOf) {
  busiest(spans).forEach(({ category, busy }, x) => {
    const down = heightOf(busy);
    if (category) fill(category, view.gutter + x, y + BAR - down, 1, down);
  });
}

function drawName(span, y) {
  const { left, across } = extent(span, 0);
  if (across > 8 && span.end < view.to) fill("paper", Math.ceil(xOf(span.end)) - 1, y, 1, BAR); // parts it from the next
  if (across <= 48) return;
  const isLow = pickedHeight(span.busy / (span.end - span.start)) < BAR;
  const merged = across > 100 ? `${count(span.parts)} merged` : `×${count(span.parts)}`;
  write(isLow ? colour("ink") : "#fff", span.parts > 1 ? merged : span.label.name, left + 4, y + BAR / 2, across - 8);
}

// An unfinished span is hatched, and has no right edge.
function drawUnfinished(span, y) {
  const { left, across } = extent(span, 8);
  fill("paper", left, y, across, BAR);
  pen.save();
  pen.beginPath();
  pen.rect(left, y, across, BAR);
  pen.clip();
  pen.beginPath();
  for (let x = left - BAR; x < left + across; x += 6) {
    pen.moveTo(x, y + BAR);
    pen.lineTo(x + BAR, y);
  }
  pen.strokeStyle = colour("unfinished");
  pen.lineWidth = 1.5;
  pen.stroke();
  pen.restore();
  for (const edge of [[left, y, across, 1], [left, y + BAR - 1, across, 1], [left, y, 2, BAR]]) fill("unfinished", ...edge);
  if (across < 80) return;
  const name = fitted(span.label.name, across - 32);
  fill("paper", left + 8, y + 2, widthOf(name) + 8, BAR - 4);
  write(colour("ink"), name, left + 12, y + BAR / 2);
}

function drawTrack(row, y) {
  const spans = row.spans.filter(isInView), finished = spans.filter((span) => !isUnfinished(span));
  if (view.choice) {
    pen.globalAlpha = FADED;
    drawPixels(finished, y, barHeight);
    pen.globalAlpha = 1;
  }
  const picked = finished.filter(isPickedOut);
  drawPixels(picked, y, pickedHeight);
  for (const span of picked) drawName(span, y);
  for (const span of spans.filter(isUnfinished)) drawUnfinished(span, y);
}

function drawMemory(row, y) {
  const room = MEMORY - 20, [peak] = row.spans;
  highest(row.steps).forEach((bytes, x) => {
    const down = Math.ceil((bytes / row.peak.bytes) * room);
    fill("memory", view.gutter + x, y + MEMORY - down, 1, down);
  });
  let x = view.gutter + 6;
  const text = fitted(peak.label.name, view.width - 12);
  if (isInView(peak)) {
    const { left } = extent(peak, 1);
    fill("link", left, y + MEMORY - room - 4, 1, room + 4);
    x = clamp(left - 2, x, view.gutter + view.width - widthOf(text) - 6);
  }
  write(colour("quiet"), text, x, y + 9);
}

function drawHeading(row, y) {
  const total = `total ${row.total}`, name = fitted(row.name, canvas.clientWidth - widthOf(total) - 32);
  fill("tint", 0, y, canvas.clientWidth, row.height);
  write(colour("ink"), name, 8, y + 13);
  write(colour("quiet"), total, widthOf(name) + 24, y + 13);
}

function drawRow(row, y) {
  if (row.total) drawHeading(row, y);
  else write(colour("ink"), row.name, 8, y + (row.inset ? 11 : 13), (view.gutter || view.width) - 12);
  if (row.peak) drawMemory(row, y + row.inset);
  else if (!row.total) drawTrack(row, y + row.inset + 3);
  fill("rule", 0, y, canvas.clientWidth, 1);
}

function drawOutline(span) {
  const { left, across } = extent(span, isUnfinished(span) ? 8 : 2), { row } = span;
  const down = row.peak ? MEMORY - 18 : TRACK - 3;
  pen.strokeStyle = colour("ink");
  pen.lineWidth = 2;
  pen.strokeRect(left - 1, row.top + row.height - viewport.scrollTop - down - 1, across + 2, down - 1);
}

function drawAxis() {
  fill("tint", 0, 0, canvas.clientWidth, AXIS);
  let free = 0;
  for (const { x, text } of ticks()) {
    fill("quiet", x, AXIS - 5, 1, 5);
    const left = clamp(x - widthOf(text) / 2, 2, canvas.clientWidth - widthOf(text) - 2);
    if (left < free) continue;
    write(colour("quiet"), text, left, AXIS / 2 - 1);
    free = left + widthOf(text) + 8;
  }
}

function draw() {
  const shown = Math.min(view.height, viewport.clientHeight);
  canvas.style.height = `${shown}px`;
  canvas.width = canvas.clientWidth * devicePixelRatio;
  canvas.height = shown * devicePixelRatio;
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.font = FONT;
  pen.textBaseline = "middle";
  const style = getComputedStyle(canvas), palette = {};
  colour = (name) => (palette[name] ??= style.getPropertyValue(`--${name}`) || colour("call"));

  for (const tick of ticks()) fill("rule", tick.x, AXIS, 1, shown);
  for (const row of rows) {
    const y = row.top - viewport.scrollTop;
    if (y + row.height >= AXIS && y <= shown) drawRow(row, y);
  }
  if (view.span && isInView(view.span)) drawOutline(view.span);
  drawAxis();
  byId("window").value = `showing ${duration(Math.round(shownTime()))} of ${duration(whole.to - whole.from)}`;
}

function layOutAndDraw() {
  layOut();
  draw();
}

for (const category of categories) {
  byId("legend").append(Object.assign(document.createElement("span"), { className: category, textContent: categoryName(category) }));
}
canvas.addEventListener("change", draw);
viewport.addEventListener("scroll", draw);
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", draw);
new ResizeObserver(layOutAndDraw).observe(canvas);
layOutAndDraw();

