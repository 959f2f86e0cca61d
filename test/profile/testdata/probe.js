// Runs before a report's own script, and lets a test see what a person would.
const loaded = new Promise((resolve) => addEventListener("load", () => requestAnimationFrame(() => requestAnimationFrame(() => resolve(true)))));

const find = (selector, text = "") => [...document.querySelectorAll(selector)].find((element) => element.textContent.includes(text));
const shown = (selector) => (find(selector).checkVisibility() ? find(selector).innerText : "");
const picture = () => find("#timeline").toDataURL();

function middleOf(selector, text) {
  find(selector, text).scrollIntoView({ block: "center", inline: "center" });
  const box = find(selector, text).getBoundingClientRect();
  return { x: box.left + box.width / 2, y: box.top + box.height / 2 };
}

function isInWindow(element) {
  const box = element.getBoundingClientRect(), { clientWidth, clientHeight } = document.documentElement;
  return box.width > 0 && box.left >= 0 && box.top >= 0 && box.right <= clientWidth && box.bottom <= clientHeight;
}

// The texts on the canvas. Setting its width clears it.
let written = [];
{
  const { fillText } = CanvasRenderingContext2D.prototype, width = Object.getOwnPropertyDescriptor(HTMLCanvasElement.prototype, "width");
  CanvasRenderingContext2D.prototype.fillText = function (text, x, y) {
    written.push({ text, y, left: x, right: x + this.measureText(text).width });
    fillText.call(this, text, x, y);
  };
  Object.defineProperty(HTMLCanvasElement.prototype, "width", { ...width, set(value) { written = []; width.set.call(this, value); } });
}

const axisLabels = () => written.filter(({ y, left, right }) => y < 24 && left >= 0 && right <= find("#timeline").width);

// pixelsOf returns the window's points that have a category's colour, on a line that is `below` a row's name.
function pixelsOf(category, row, below = 6) {
  const board = find("#timeline"), box = board.getBoundingClientRect(), y = written.find(({ text }) => text === row).y + below;
  const wanted = parseInt(getComputedStyle(board).getPropertyValue(`--${category}`).slice(1), 16);
  const { data } = board.getContext("2d").getImageData(0, y, board.width, 1), points = [];
  for (let x = 0, i = 0; x < board.width; x++, i += 4) {
    if (data[i + 3] === 255 && ((data[i] << 16) | (data[i + 1] << 8) | data[i + 2]) === wanted) points.push({ x: box.left + x + 0.5, y: box.top + y });
  }
  return points;
}

const stripes = (points) => points.filter(({ x }, i) => x - 1 !== points[i - 1]?.x).length;

function column(table, heading) {
  const { cellIndex } = find(`${table} th`, heading);
  return [...find(`${table} tbody`).rows].map((tr) => tr.cells[cellIndex].innerText.split("\n")[0].trim());
}
