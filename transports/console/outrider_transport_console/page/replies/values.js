// Any JSON value as labelled lists and tables. A table downloads as CSV.

import { fileName } from "../document.js";
import { el, link } from "../dom.js";
import { copyButton, saveButton } from "../files.js";
import { count } from "../format.js";
import { scroller } from "../markdown.js";
import { box, fold, inBatches, list, tools } from "./parts.js";

/** @typedef {import("./parts.js").Json} Json */

// A spreadsheet would run such a cell. A signed number is only a number.
const FORMULA = /^\s*(?![-+][$€£¥]?[\d.,]+ ?[%$€£¥]?$)[-+=@＝＋－＠]|^[\t\r]/;
// Without it, Excel reads UTF-8 as a local code page.
const BYTE_ORDER_MARK = "\ufeff";
const COLOUR = /^#(?:[\da-f]{3}){1,2}$/i;
const LEVELS_AT_ONCE = 4;
const MOST_COLUMNS = 30;

/** @param {unknown} value @returns {value is Json} */
const isRecord = (value) => typeof value === "object" && value !== null && !Array.isArray(value);

/** @param {unknown} value */
export function isBlank(value) {
  return value === null || value === undefined || value === "" || (typeof value === "object" && !Object.keys(value).length);
}

/** @param {unknown} value */
function csvCell(value) {
  const text = typeof value === "object" && value !== null ? JSON.stringify(value) : String(value ?? "");
  const isFormula = typeof value === "string" && FORMULA.test(text);
  return `"${isFormula ? "'" : ""}${text.replaceAll('"', '""')}"`;
}

/** @param {string[]} headers @param {Json[]} records @param {string} [title] Names the file. */
export function drawTable(headers, records, title = "table") {
  const rows = records.map((record) => headers.map((name) => (Object.hasOwn(record, name) ? record[name] : null)));
  const csv = () => [headers, ...rows].map((row) => `${row.map(csvCell).join(",")}\r\n`).join("");
  const head = el("thead", {}, el("tr", {}, headers.map((name) => el("th", { scope: "col" }, name))));
  const body = el("tbody", {});
  /** @param {unknown} cell */
  const drawCell = (cell) => el("td", {}, !isBlank(cell) && drawValue(cell, LEVELS_AT_ONCE - 1));
  const more = inBatches(body, rows, (row) => el("tr", {}, row.map(drawCell)));
  return box("data-table",
    scroller(el("table", {}, head, body)),
    more,
    tools(
      saveButton(fileName(title, "csv"), () => BYTE_ORDER_MARK + csv(), "Download CSV"),
      copyButton(csv, "Copy CSV"),
      el("span", { className: "quiet" }, count(rows.length, "row")),
    ),
  );
}

/** @param {string} text */
function drawText(text) {
  if (/^https?:\/\/\S+$/.test(text)) return link(text);
  if (!COLOUR.test(text)) return el("span", { className: "value" }, text);
  const swatch = el("span", { className: "swatch" });
  swatch.style.background = text;
  return el("span", {}, swatch, text);
}

/** @param {unknown} value @param {number} [level] @returns {import("./parts.js").Drawn} */
export function drawValue(value, level = 0) {
  if (isBlank(value)) return el("span", { className: "quiet" }, "None");
  if (typeof value === "boolean") return value ? "Yes" : "No";
  if (typeof value !== "object" || value === null) return drawText(String(value));
  if (level >= LEVELS_AT_ONCE) return fold("More", () => drawValue(value));
  if (Array.isArray(value)) {
    const headers = value.every(isRecord) ? [...new Set(value.flatMap(Object.keys))] : [];
    const isFlat = headers.length > 0 && value.every((record) => !Object.values(record).some(isRecord));
    if (isFlat && headers.length <= MOST_COLUMNS) return drawTable(headers, value);
    return list(value, (item) => drawValue(item, level + 1), "values");
  }
  const fields = el("dl", { className: "fields" });
  const more = inBatches(fields, Object.entries(value), ([name, item]) =>
    el("div", {}, el("dt", {}, name), el("dd", {}, drawValue(item, level + 1))),
  );
  return [fields, more];
}
