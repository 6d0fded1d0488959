// Changes, line by line or word by word.

import { button, el } from "./dom.js";

const LINES_AT_ONCE = 500;
const HUNK = /^@@ -\d+(?:,\d+)? \+(\d+)/;

/** @param {string} line */
function drawLine(line) {
  const hunk = HUNK.exec(line);
  if (hunk) return el("span", { className: "place" }, `From line ${Math.max(Number(hunk[1]), 1)}`);
  if (line.startsWith("+")) return el("ins", {}, line);
  return el(line.startsWith("-") ? "del" : "span", {}, line || " ");
}

/** @param {string} patch A unified diff. */
export function drawDiff(patch) {
  const body = patch.replace(/^--- .*\n\+\+\+ .*\n/, "").replace(/\n$/, "");
  const lines = body.split("\n").filter((line) => !line.startsWith("\\"));
  const box = el("pre", { className: "diff lines", tabIndex: 0 });
  const cut = el("div", { className: "cut" });
  const showMore = () => {
    box.append(...lines.splice(0, LINES_AT_ONCE).map(drawLine));
    cut.replaceChildren();
    if (lines.length) cut.append(`Cut here: ${lines.length} more lines.`, button("Show more", showMore));
    if (box.isConnected) box.focus({ preventScroll: true });
  };
  showMore();
  return el("div", {}, box, cut);
}

/** @param {string} marked Text with `[-old-]` and `{+new+}`. */
export function drawWordDiff(marked) {
  const box = el("pre", { className: "diff", tabIndex: 0 });
  marked.split(/(\[-.+?-\]|\{\+.+?\+\})/s).forEach((piece, place) => {
    box.append(place % 2 ? el(piece.startsWith("[") ? "del" : "ins", {}, piece.slice(2, -2)) : piece);
  });
  return box;
}
