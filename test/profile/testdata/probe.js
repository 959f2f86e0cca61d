// Appended to a report: uses the page as a person would, and writes what it saw into the title.
addEventListener("load", () => {
  const find = (selector) => document.querySelector(selector);
  const board = find("#timeline"), box = board.getBoundingClientRect();
  const picture = () => board.toDataURL();
  const seen = { whole: find("#window").value, images: document.images.length, fetched: performance.getEntriesByType("resource").length };

  const pixels = board.getContext("2d").getImageData(0, 0, board.width, board.height).data;
  seen.colours = ["kernel", "send", "call", "memory"].filter((name) => {
    const wanted = parseInt(getComputedStyle(board).getPropertyValue(`--${name}`).slice(1), 16);
    return pixels.some((red, i) => i % 4 === 0 && ((red << 16) | (pixels[i + 1] << 8) | pixels[i + 2]) === wanted);
  });

  const tips = new Set();
  for (let x = box.left; x < box.right; x += 4) {
    board.dispatchEvent(new PointerEvent("pointermove", { clientX: x, clientY: box.bottom - 12 }));
    tips.add(find("#tip").textContent);
  }
  seen.tips = [...tips].join("\n");

  find("#zoom-in").click();
  seen.zoomed = find("#window").value;
  const zoomed = picture();
  dispatchEvent(new KeyboardEvent("keydown", { key: "d" }));
  seen.pans = picture() !== zoomed;
  board.dispatchEvent(new WheelEvent("wheel", { ctrlKey: true, deltaY: 5000, cancelable: true }));
  seen.wheelsBack = find("#window").value === seen.whole;
  const unpicked = picture();
  find("#lines tbody tr:last-child").click();
  seen.picksOut = picture() !== unpicked;
  seen.findings = find("#findings").textContent;
  seen.lines = find("#lines").textContent;
  document.title = btoa(unescape(encodeURIComponent(JSON.stringify(seen))));
});
