// Works out what each pixel of a row stands for, when many spans or steps share it.

// eachPixel calls visit with every pixel that a stretch of time touches, and how much of that pixel it covers.
function eachPixel({ start, end }, visit) {
  const left = xOf(start) - view.gutter, right = xOf(end) - view.gutter;
  const first = clamp(Math.floor(left), 0, view.width - 1), last = clamp(Math.ceil(right) - 1, first, view.width - 1);
  // What takes no time still counts for a little, so that it shows where nothing else does.
  for (let x = first; x <= last; x++) visit(x, Math.max(Math.min(right, x + 1) - Math.max(left, x), 1e-9));
}

// busiest returns, for each pixel, the category that took most of its time, and the share of it that was not idle.
function busiest(spans) {
  const shares = {};
  for (const span of spans) {
    for (const [category, time] of span.work) {
      const sums = (shares[category] ??= new Float64Array(view.width)), density = time / (span.end - span.start) || 1e-9;
      eachPixel(span, (x, covered) => (sums[x] += covered * Math.min(density, 1)));
    }
  }
  const all = Object.entries(shares);
  return Array.from({ length: view.width }, (_, x) => {
    const pixel = { category: null, busy: 0 };
    let most = 0;
    for (const [category, sums] of all) {
      pixel.busy += sums[x];
      if (sums[x] > most) [pixel.category, most] = [category, sums[x]];
    }
    return pixel;
  });
}

// highest returns the most bytes in use during each pixel.
function highest(steps) {
  const levels = new Float64Array(view.width);
  for (const step of steps.filter(isInView)) eachPixel(step, (x) => (levels[x] = Math.max(levels[x], step.bytes)));
  return levels;
}

// A pointer this many pixels from something thin still finds it.
const REACH = 3;

const near = (stretches, x, reach) => stretches.filter(({ start, end }) => end >= timeOf(x - reach) && start <= timeOf(x + reach));
const greatest = (items, measure) => items.reduce((best, item) => (measure(item) > measure(best) ? item : best), items[0]);

// spanAt returns the span that gives a pixel its colour, or else the nearest within reach.
function spanAt(row, x) {
  const close = near(row.spans, x, REACH), under = near(close, x, 0.5);
  const marked = close.find((span) => isUnfinished(span) && span.end - span.start < REACH * pixelTime());
  const picked = under.filter(isPickedOut);
  const covered = (span) => Math.min(span.end, timeOf(x + 0.5)) - Math.max(span.start, timeOf(x - 0.5));
  return marked ?? greatest(picked.length > 0 ? picked : close, covered);
}

const stepAt = (row, x) => greatest(near(row.steps, x, REACH), (step) => step.bytes);

