// Sorts a table by the column whose heading is pressed. Figures sort by value, largest first.

const collator = new Intl.Collator("en", { numeric: true }); // line 9 comes before line 10

function sortBy(heading) {
  const table = heading.closest("table"), [body] = table.tBodies, cell = (tr) => tr.cells[heading.cellIndex];
  const isFigure = body.rows.length > 0 && "value" in cell(body.rows[0]).dataset;
  const ascends = heading.ariaSort ? heading.ariaSort === "descending" : !isFigure;
  const compare = isFigure ? (x, y) => x.dataset.value - y.dataset.value : (x, y) => collator.compare(x.textContent, y.textContent);
  for (const other of heading.parentElement.cells) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", ascends ? "ascending" : "descending");
  for (const tr of [...body.rows].sort((x, y) => compare(cell(x), cell(y)) * (ascends ? 1 : -1))) body.append(tr);
  table.parentElement.scrollTop = 0;
}

for (const heading of document.querySelectorAll("th")) heading.addEventListener("click", () => sortBy(heading));
