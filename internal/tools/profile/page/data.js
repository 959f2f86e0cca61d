// Unpacks the rows and spans that pagetimeline.go wrote.

const byId = (id) => document.getElementById(id);
const { rows, labels, labelSets } = JSON.parse(byId("data").textContent);

const WORK_KINDS = ["send", "kernel", "fetch", "copy"];
const categories = [...new Set(["call", "kernel", "send", "fetch", ...labels.map((label) => label.category)])];
const mixtures = (labelSets ?? []).map((hex) => labels.filter((_, i) => (parseInt(hex.at(-1 - (i >> 2)) ?? "0", 16) >> (i & 3)) & 1));
const alone = labels.map((label) => [label]);

// A span's `labels` are those of all its parts, and its `work` is their time by category.
function unpackSpan(row, start, fields) {
  const [, length, id, size = 0, sent = 0, fetched = 0, estimated = 0, parts = 1, busy = parts > 1 ? 0 : length, mixture = 0, ...times] = fields;
  const label = labels[id], work = times.map((time, kind) => [WORK_KINDS[kind], time]).filter(([, time]) => time > 0);
  const rest = work.reduce((left, [, time]) => left - time, busy);
  if (rest > 0 || work.length === 0) work.push([label.category, rest]);
  return { row, start, end: start + length, label, labels: parts > 1 ? mixtures[mixture] : alone[id], size, sent, fetched, estimated, parts, busy, work };
}

const NARROWEST = 500;
const whole = { from: Infinity, to: 0 };

for (const row of rows) {
  let start = 0;
  row.spans = (row.spans ?? []).map((fields) => unpackSpan(row, (start += fields[0]), fields));
  if (row.peak) {
    // The peak is a span of no length, so that it is chosen and reached like any other.
    const { at, label } = row.peak;
    row.spans = [{ row, start: at, end: at, label, labels: [label] }];
    row.steps = [];
    for (let i = 0; i + 2 < row.memory.length; i += 2) row.steps.push({ start: row.memory[i], bytes: row.memory[i + 1], end: row.memory[i + 2] });
  }
  for (const span of row.spans) {
    whole.from = Math.min(whole.from, span.start);
    whole.to = Math.max(whole.to, span.end);
  }
}
whole.from = Math.min(whole.from, whole.to);
whole.to = Math.max(whole.to, whole.from + NARROWEST);

const isUnfinished = (span) => span.label.category === "unfinished";

