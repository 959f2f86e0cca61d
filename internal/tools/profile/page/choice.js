// Leads from a row of a table to its places on the timeline, and from a span back to the tables.

const MOST_LINKS = 8;
const tableRows = [...document.querySelectorAll("tbody tr")];
const lineRows = new Map([...document.querySelectorAll("#lines tbody tr")].map((tr) => [Number(tr.dataset.line), tr]));
const findingRows = [...document.querySelectorAll("#findings tbody tr")];

// having returns a test for spans with a part whose label passes. Spans share their lists of labels.
function having(passes) {
  const known = new Map();
  return ({ labels }) => known.get(labels) ?? known.set(labels, labels.some(passes)).get(labels);
}

const placesOf = (test) => rows.flatMap((row) => row.spans.filter(test)).sort((x, y) => x.start - y.start);

// A choice `includes` the spans that it picks out, for the labels that it `matches`. Next and Previous visit its `places`.
function choiceOf(tr) {
  const name = tr.querySelector("button").textContent, { category } = tr.dataset;
  if (tr.dataset.process) {
    const includes = (span) => span.row.process === Number(tr.dataset.process);
    return { tr, name, includes, places: placesOf((span) => span.row.isThread && includes(span)) };
  }
  const onLine = (label) => label.line === Number(tr.dataset.line);
  if (category) {
    const matches = (label) => onLine(label) && label.category === category, includes = having(matches), places = placesOf(includes);
    if (places.length > 0) return { tr, name: `each ${categoryName(category)} at ${places[0].labels.find(matches).short}`, matches, includes, places };
  }
  const includes = having(onLine);
  return { tr, name, matches: onLine, includes, places: placesOf((span) => span.row.isThread && includes(span)) };
}

// Without a choice that it belongs to, a span's neighbours are those of its row.
const isChosenPlace = () => view.choice?.places.includes(view.span);
const neighbours = () => (isChosenPlace() ? view.choice.places : view.span.row.spans);

function linkTo(tr, text) {
  const link = Object.assign(document.createElement("button"), { className: "link", textContent: text });
  link.addEventListener("click", () => {
    mark(tr);
    tr.scrollIntoView({ block: "center" });
    tr.querySelector("button").focus({ preventScroll: true });
  });
  return link;
}

function linksBack(span) {
  const parts = [labelOf(span), ...span.labels];
  const lines = [...new Map(parts.map((label) => [label.line, label.short]))].filter(([line]) => lineRows.has(line));
  const findings = findingRows.filter(({ dataset }) => Number(dataset.line) === parts[0].line);
  const links = lines.slice(0, MOST_LINKS).map(([line, short]) => linkTo(lineRows.get(line), `Line ${short}`));
  if (lines.length > MOST_LINKS) links.push(`and ${count(lines.length - MOST_LINKS)} more lines`);
  return [...links, ...findings.slice(0, MOST_LINKS).map((tr) => linkTo(tr, `Finding ${tr.dataset.name}`))];
}

function mark(chosen) {
  for (const tr of tableRows) tr.classList.toggle("chosen", tr === chosen);
}

function select(span) {
  view.span = span;
  byId("panel").hidden = !span;
  if (span) {
    const all = neighbours();
    byId("position").value = `${count(all.indexOf(span) + 1)} of ${count(all.length)}: ${isChosenPlace() ? view.choice.name : span.row.name}`;
    byId("details").textContent = describe(span);
    byId("back").replaceChildren(...linksBack(span));
    scrollToRow(span.row);
  }
  changed();
}

function visit(span) {
  select(span);
  bringIntoView(span);
}

function step(by, among = neighbours()) {
  visit(among.at((among.indexOf(view.span) + by) % among.length));
}

// choose shows the whole run, so that all the places can be seen, and starts at the first.
function choose(choice, first = choice?.places[0]) {
  view.choice = choice;
  mark(choice?.tr);
  select(first);
  if (!first) return;
  zoom(Infinity);
  byId("explorer").scrollIntoView({ block: "nearest" });
  byId("next").focus({ preventScroll: true });
}

function clear() {
  if (byId("panel").contains(document.activeElement)) canvas.focus();
  choose(null);
}

for (const tr of tableRows) {
  tr.addEventListener("click", ({ target }) => {
    const { device } = target.dataset;
    if (device) choose(null, rows.find((row) => row.process === Number(tr.dataset.process) && row.peak?.device === Number(device)).spans[0]);
    else if (target.matches("button") || getSelection().isCollapsed) choose(choiceOf(tr)); // not after a drag over its text
  });
}

byId("under-way").hidden = !categories.includes("unfinished");
byId("under-way").addEventListener("click", () => {
  choose({ name: "unfinished", includes: isUnfinished, places: placesOf(isUnfinished) });
  bringIntoView(view.span);
});
byId("previous").addEventListener("click", () => step(-1));
byId("next").addEventListener("click", () => step(1));
byId("close-up").addEventListener("click", () => closeUp(view.span));
byId("clear").addEventListener("click", clear);

