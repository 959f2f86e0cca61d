// The part of the run that is in view, and where times and rows fall on the canvas.

const canvas = byId("timeline"), viewport = byId("viewport");
const AXIS = 24, TRACK = 24, MEMORY = 58, NAME = 18;

const view = {
  ...whole,
  gutter: 0, // for the rows' names; a narrow page has none, and puts each name above its row
  width: 1,
  height: AXIS,
  choice: null, // what a table has picked out
  span: null, // the one whose details are shown
};

function layOut() {
  view.gutter = viewport.offsetWidth < 600 ? 0 : 150;
  view.height = AXIS;
  for (const row of rows) {
    row.top = view.height;
    row.inset = view.gutter || row.total ? 0 : NAME;
    row.height = row.inset + (row.peak ? MEMORY : TRACK);
    view.height += row.height;
  }
  byId("rows").style.height = `${view.height}px`;
  view.width = Math.max(canvas.clientWidth - view.gutter, 1);
}

const shownTime = () => view.to - view.from;
const pixelTime = () => shownTime() / view.width;
const xOf = (time) => view.gutter + (time - view.from) / pixelTime();
const timeOf = (x) => view.from + (x - view.gutter) * pixelTime();
const isInView = (span) => span.end >= view.from && span.start <= view.to;
const isPickedOut = (span) => !view.choice || view.choice.includes(span);
const changed = () => canvas.dispatchEvent(new Event("change"));
const clamp = (value, least, most) => Math.max(Math.min(value, most), least);

// show puts a length of time in view, with `time` at a share of the width.
function show(time, share, length) {
  length = clamp(length, NARROWEST, whole.to - whole.from);
  view.from = clamp(time - share * length, whole.from, whole.to - length);
  view.to = view.from + length;
  changed();
}

const zoom = (factor, around = (view.from + view.to) / 2) => show(around, (around - view.from) / shownTime(), shownTime() * factor);
const pan = (share) => show(view.from, -share, shownTime());
const centre = (span, length) => show((span.start + span.end) / 2, 0.5, length);
const closeUp = (span) => centre(span, span.row.peak ? shownTime() / 10 : (span.end - span.start) * 3);

// bringIntoView moves no more than it must to make a span plain to see.
function bringIntoView(span) {
  const length = span.end - span.start;
  if (!span.row.peak && length < 4 * pixelTime()) centre(span, length * 20);
  else if (span.start < view.from || span.end > view.to) centre(span, Math.max(shownTime(), length * 1.5));
}

function scrollToRow(row) {
  viewport.scrollTop = clamp(viewport.scrollTop, row.top + row.height - viewport.clientHeight, row.top - AXIS);
}

const rowAt = (y) => (y < AXIS ? undefined : rows.findLast((row) => row.top <= y + viewport.scrollTop));

function ticks() {
  const least = Math.max((view.gutter ? 110 : 70) * pixelTime(), 1);
  const power = 10 ** Math.floor(Math.log10(least));
  const step = [1, 2, 5, 10].find((factor) => factor * power >= least) * power;
  const all = [];
  for (let i = Math.ceil(view.from / step); i * step <= view.to; i++) all.push({ x: Math.round(xOf(i * step)), text: moment(i * step, step, view.to) });
  return all;
}

