// Draws the timeline on a canvas that covers only what is in view. Times are nanoseconds.
"use strict";

const { rows, labels } = JSON.parse(document.getElementById("data").textContent);
const canvas = document.getElementById("timeline");
const viewport = document.getElementById("viewport");
const tip = document.getElementById("tip");
const pen = canvas.getContext("2d");

const GUTTER = 150, AXIS = 24, SPAN_FIELDS = 7, NARROWEST = 500;
const whole = { from: Infinity, to: 0 };
let height = AXIS;

for (const row of rows) {
  const flat = row.spans ?? [], steps = row.memory ?? [];
  row.spans = [];
  row.steps = [];
  for (let i = 0; i < flat.length; i += SPAN_FIELDS) {
    const [start, length, label, parts, busy, size, estimated] = flat.slice(i, i + SPAN_FIELDS);
    row.spans.push({ start, end: start + length, label: labels[label], parts, busy, size, estimated });
    whole.from = Math.min(whole.from, start);
    whole.to = Math.max(whole.to, start + length);
  }
  for (let i = 0; i < steps.length; i += 2) row.steps.push({ at: steps[i], bytes: steps[i + 1] });
  row.peak = row.steps.reduce((peak, step) => Math.max(peak, step.bytes), 1);
  row.top = height;
  row.height = row.memory ? 56 : 24;
  height += row.height;
}
whole.from = Math.min(whole.from, whole.to);
whole.to = Math.max(whole.to, whole.from + NARROWEST);
document.getElementById("rows").style.height = `${height}px`;

let view = { ...whole };
let chosenLine = 0;

const width = () => Math.max(canvas.clientWidth - GUTTER, 1);
const xOf = (time) => GUTTER + ((time - view.from) / (view.to - view.from)) * width();
const timeOf = (x) => view.from + ((x - GUTTER) / width()) * (view.to - view.from);

function scaled(value, step, units) {
  let unit = 0;
  for (; value >= step && unit < units.length - 1; unit++) value /= step;
  return `${Number(value.toPrecision(3))} ${units[unit]}`;
}

const TIME_UNITS = ["ns", "us", "ms", "s"];
const duration = (time) => scaled(time, 1000, TIME_UNITS);
const size = (bytes) => scaled(bytes, 1024, ["B", "KiB", "MiB", "GiB", "TiB"]);

// moment words a time with enough decimals to tell it from one that is `step` away.
function moment(time, step) {
  const unit = Math.min(Math.floor(Math.log10(view.to) / 3), TIME_UNITS.length - 1);
  const decimals = Math.max(3 * unit - Math.floor(Math.log10(step)), 0);
  return `${(time / 1000 ** unit).toFixed(decimals)} ${TIME_UNITS[unit]}`;
}

function ticks() {
  const least = ((view.to - view.from) * 120) / width();
  const power = 10 ** Math.floor(Math.log10(least));
  const step = [1, 2, 5, 10].find((factor) => factor * power >= least) * power;
  const all = [];
  for (let i = Math.ceil(view.from / step); i * step <= view.to; i++) all.push({ x: xOf(i * step), text: moment(i * step, step) });
  return all;
}

function fill(colour, x, y, across, down) {
  pen.fillStyle = colour;
  pen.fillRect(x, y, across, down);
}

function write(colour, text, x, y, room = Infinity) {
  pen.fillStyle = colour;
  const needed = pen.measureText(text).width;
  if (needed > room) text = `${text.slice(0, Math.max(Math.floor((text.length * room) / needed) - 2, 0))}…`;
  pen.fillText(text, x, y);
}

function drawSpans(row, y, colour) {
  for (const span of row.spans) {
    if (span.end < view.from || span.start > view.to) continue;
    const left = Math.max(xOf(span.start), GUTTER);
    const across = Math.min(xOf(span.end), canvas.clientWidth) - left;
    pen.globalAlpha = chosenLine && span.label.line !== chosenLine ? 0.12 : 1;
    fill(colour(span.label.category), left, y + 3, across > 3 ? across - 1 : Math.max(across, 1), row.height - 6);
    const name = span.parts > 1 ? `${span.parts} merged` : span.label.name;
    if (across > 40) write("#fff", name, left + 4, y + row.height / 2, across - 8);
  }
  pen.globalAlpha = 1;
}

function drawMemory(row, y, colour) {
  row.steps.forEach((step, i) => {
    const until = row.steps[i + 1]?.at ?? whole.to;
    if (until < view.from || step.at > view.to) return;
    const left = Math.floor(Math.max(xOf(step.at), GUTTER)), down = (step.bytes / row.peak) * (row.height - 6);
    fill(colour("memory"), left, y + row.height - down, Math.ceil(Math.min(xOf(until), canvas.clientWidth)) - left, down);
  });
  write(colour("quiet"), `peak ${size(row.peak)}`, 8, y + 30);
}

function draw() {
  const shown = Math.min(height, viewport.clientHeight), across = canvas.clientWidth;
  canvas.style.height = `${shown}px`;
  canvas.width = across * devicePixelRatio;
  canvas.height = shown * devicePixelRatio;
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.font = "12px system-ui, sans-serif";
  pen.textBaseline = "middle";
  const style = getComputedStyle(canvas), palette = {};
  const colour = (name) => (palette[name] ??= style.getPropertyValue(`--${name}`));

  for (const tick of ticks()) fill(colour("rule"), tick.x, AXIS, 1, shown);
  for (const row of rows) {
    const y = row.top - viewport.scrollTop;
    if (y + row.height < AXIS || y > shown) continue;
    if (row.heading) fill(colour("tint"), 0, y, across, row.height);
    if (row.memory) drawMemory(row, y, colour);
    drawSpans(row, y, colour);
    fill(colour("rule"), 0, y, across, 1);
    write(colour("ink"), row.name, 8, y + 13, row.heading ? across : GUTTER - 12);
  }
  fill(colour("tint"), 0, 0, across, AXIS);
  for (const tick of ticks()) write(colour("quiet"), tick.text, tick.x + 3, AXIS / 2);
  document.getElementById("window").value = `showing ${duration(view.to - view.from)} of ${duration(whole.to - whole.from)}`;
}

function show(from, length) {
  from = Math.max(Math.min(from, whole.to - length), whole.from);
  view = { from, to: from + length };
  tip.hidden = true;
  draw();
}

function zoom(factor, around = (view.from + view.to) / 2) {
  const before = view.to - view.from;
  const length = Math.min(Math.max(before * factor, NARROWEST), whole.to - whole.from);
  show(around - ((around - view.from) * length) / before, length);
}

const pan = (share) => show(view.from + share * (view.to - view.from), view.to - view.from);

function describe(span) {
  const { name, category, place, function: owner } = span.label;
  const facts = [`${span.estimated ? "about " : ""}${duration(span.busy)}`];
  if (span.size) facts.push(category === "kernel" ? `${span.size} ${span.size === 1 ? "team" : "teams"}` : size(span.size));
  return [span.parts > 1 ? `${span.parts} merged, such as ${name}` : name, facts.join(", "), place, owner].filter(Boolean).join("\n");
}

function textAt(x, y) {
  const row = rows.findLast((candidate) => candidate.top <= y + viewport.scrollTop);
  if (!row || x < GUTTER || y < AXIS) return "";
  const time = timeOf(x), slack = timeOf(x + 2) - time;
  if (row.memory) return `${size(row.steps.findLast((step) => step.at <= time)?.bytes ?? 0)} in use`;
  const within = (margin) => row.spans.findLast((span) => span.start - margin <= time && time <= span.end + margin);
  const span = within(0) ?? within(slack);
  return span ? describe(span) : "";
}

let draggedFrom = null;

canvas.addEventListener("pointerdown", (event) => {
  draggedFrom = event.clientX;
  canvas.setPointerCapture(event.pointerId);
});
canvas.addEventListener("lostpointercapture", () => (draggedFrom = null));
canvas.addEventListener("pointerleave", () => (tip.hidden = true));
canvas.addEventListener("pointermove", (event) => {
  if (draggedFrom !== null) {
    pan((draggedFrom - event.clientX) / width());
    draggedFrom = event.clientX;
    return;
  }
  tip.textContent = textAt(event.offsetX, event.offsetY);
  tip.hidden = !tip.textContent;
  tip.style.left = "0";
  tip.style.left = `${Math.min(event.clientX + 12, innerWidth - tip.offsetWidth - 20)}px`;
  tip.style.top = `${event.clientY + 16}px`;
});
canvas.addEventListener("dblclick", (event) => zoom(event.shiftKey ? 4 : 1 / 4, timeOf(event.offsetX)));
canvas.addEventListener("wheel", (event) => {
  if (event.ctrlKey || event.metaKey) zoom(Math.exp(event.deltaY / 200), timeOf(event.offsetX));
  else if (Math.abs(event.deltaX) > Math.abs(event.deltaY)) pan(event.deltaX / width());
  else return;
  event.preventDefault();
}, { passive: false });

const keys = { w: () => zoom(1 / 1.5), s: () => zoom(1.5), a: () => pan(-0.2), d: () => pan(0.2) };
addEventListener("keydown", (event) => event.ctrlKey || event.metaKey || keys[event.key.toLowerCase()]?.());
document.getElementById("zoom-in").addEventListener("click", () => zoom(1 / 2));
document.getElementById("zoom-out").addEventListener("click", () => zoom(2));
document.getElementById("fit").addEventListener("click", () => zoom(Infinity));

const choices = document.querySelectorAll("[data-line]");

function choose(line) {
  chosenLine = line === chosenLine ? 0 : line;
  for (const choice of choices) choice.classList.toggle("chosen", Number(choice.dataset.line) === chosenLine);
  draw();
}

for (const choice of choices) {
  choice.addEventListener("click", () => choose(Number(choice.dataset.line)));
  choice.addEventListener("keydown", (event) => event.key === "Enter" && choice.click());
}

viewport.addEventListener("scroll", draw);
addEventListener("resize", draw);
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", draw);
draw();
