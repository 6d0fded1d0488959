// The rows of the Cache view.

import { openSnapshot } from "../document.js";
import { button, el, link, notice, quiet } from "../dom.js";
import { ago, bytes, count, dateTime } from "../format.js";
import { openNewest, showHistory } from "./history.js";

/** @typedef {import("../dom.js").Child} Child */
/** @typedef {import("./erase.js").Folder} Folder */
/** @typedef {(target: import("./erase.js").Target) => Promise<void>} Erase */
/** @typedef {{url: string, title: string, snapshots: number, size: number, fetched_at: number}} StoredPage */
/**
 * @typedef {object} Match
 * @property {string} url
 * @property {string} title
 * @property {string} excerpt
 * @property {string} content_hash
 * @property {string} fetched_at
 * @property {string | null} section_heading
 * @property {{start: number, end: number}} source_span
 * @property {string} [warning]
 */

/** A site, or the rest of a folder's address. @param {string} prefix @param {string} parent */
export function folderName(prefix, parent) {
  return parent ? prefix.slice(parent.length) : prefix.replace(/^https:\/\/|\/$/g, "");
}

/** @param {Child} main @param {Child} figures @param {...Child} actions */
function line(main, figures, ...actions) {
  return el(
    "li",
    { className: "stored-row" },
    el("div", { className: "stored-name" }, main),
    figures && el("div", { className: "stored-figures quiet" }, figures),
    el("div", { className: "stored-actions" }, actions),
  );
}

/** @param {string} name @param {() => unknown} work */
const eraseButton = (name, work) => button("Erase…", work, { className: "small danger", ariaLabel: `Erase ${name}` });

/** @param {string} url @param {Erase} erase */
function pageActions(url, erase) {
  const history = button("History", () => showHistory(url), { className: "small", ariaLabel: `History of ${url}` });
  return [history, eraseButton(url, () => erase({ url }))];
}

/** @param {Folder} folder @param {Folder} parent @param {(prefix: string) => unknown} open @param {Erase} erase */
export function drawFolder({ prefix, pages, size }, parent, open, erase) {
  const name = folderName(prefix, parent.prefix);
  const share = el("meter", { max: parent.size, value: size, ariaLabel: "Share of the size" });
  return line(
    button(el("strong", {}, name), () => open(prefix), { className: "plain" }),
    [`${count(pages, "page")} · ${bytes(size)}`, share],
    eraseButton(name, () => erase({ prefix })),
  );
}

/** @param {StoredPage} page @param {Folder} parent @param {Erase} erase */
export function drawPage({ url, title, snapshots, size, fetched_at }, parent, erase) {
  const name = url.slice(parent.prefix.length) || url;
  const read = el("span", { title: dateTime(1000 * fetched_at) }, `read ${ago(1000 * fetched_at)}`);
  return line(
    [button(title || name, () => openNewest(url), { className: "plain" }), quiet(link(url, name), " · ", read)],
    [snapshots > 1 && `${count(snapshots, "snapshot")} · `, bytes(size)],
    pageActions(url, erase),
  );
}

/** A link's target and the marks of code and emphasis are of no use in a preview. @param {string} markdown */
function preview(markdown) {
  const unlinked = markdown.replace(/!?\[([^[\]]*)\]\([^()]*\)/g, "$1");
  return unlinked.replace(/^#+ |`+|\*\*/gm, "").replace(/(^|\s)\*(\w[^*]*)\*/g, "$1$2");
}

/** @param {Match} match @param {Erase} erase */
export function drawMatch(match, erase) {
  const open = () => openSnapshot(match.content_hash, match.source_span);
  const main = [
    button(el("strong", {}, match.title || match.url), open, { className: "plain" }),
    quiet(link(match.url), ` · read ${ago(match.fetched_at)}`),
    match.warning && notice("warning", match.warning),
    el("p", { className: "stored-excerpt" }, preview(match.excerpt)),
  ];
  return line(main, null, pageActions(match.url, erase));
}
