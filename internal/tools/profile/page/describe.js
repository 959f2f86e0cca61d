// Says what a span did, for the tooltip and the details.

const headings = new Map(rows.filter((row) => row.total).map((row) => [row.process, row.name]));

function describeTime(span) {
  const length = `${span.estimated ? "about " : ""}${duration(span.busy)}`;
  const start = moment(span.start, Math.min(span.end - span.start, span.start / 100));
  const all = duration(span.end - span.start);
  if (isUnfinished(span)) return `began at ${start}, and had not finished ${all} later`;
  return span.parts > 1 ? `busy for ${length} of the ${all} from ${start}` : `${length}, from ${start}`;
}

function describeAmount(span) {
  const { category } = span.label;
  if (span.parts > 1 || span.row.isThread) return `sent ${size(span.sent)}, fetched ${size(span.fetched)}`;
  if (span.size === 0 || isUnfinished(span)) return "";
  if (category === "kernel") return `${count(span.size)} ${span.size === 1 ? "team" : "teams"}`;
  return `${{ send: "sent", fetch: "fetched" }[category] ?? "copied"} ${size(span.size)}`;
}

const describeWork = ({ work }) => (work.length > 1 ? work.map(([category, time]) => `${categoryName(category)} ${duration(time)}`).join(", ") : "");

// A merged span goes by the part that was asked for, or else by its longest.
const labelOf = (span) => (view.choice?.matches && span.labels.find(view.choice.matches)) || span.label;

function describe(span) {
  const { name, place, function: owner } = labelOf(span);
  const facts = span.row.peak ? [] : [describeTime(span), describeWork(span), describeAmount(span)];
  return [
    span.parts > 1 ? `${count(span.parts)} merged, such as ${name}` : name,
    ...facts,
    owner && !place.includes(owner) ? `${place} in ${owner}` : place,
    [headings.get(span.row.process), span.row.name].filter(Boolean).join(", "),
  ].filter(Boolean).join("\n");
}

function describePoint(x, y) {
  const row = rowAt(y);
  if (!row || x < view.gutter) return "";
  const span = spanAt(row, x);
  if (span) return describe(span);
  return row.peak ? `${size(stepAt(row, x)?.bytes ?? 0)} in use at ${moment(timeOf(x), pixelTime())}` : "";
}

