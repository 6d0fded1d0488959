// One page's snapshots, newest first.

import { callTool, mayUse } from "../api.js";
import { showDialog } from "../dialogs.js";
import { openSnapshot } from "../document.js";
import { button, el, link, notice, quiet, row } from "../dom.js";
import { count, dateTime } from "../format.js";
import { foldedChanges } from "./changes.js";

/** @typedef {{content_hash: string, title: string, seen_at: string, chars: number}} Version */

const NOTHING_TO_SHOW =
  "No ordinary copy of this page is stored. It was read signed in, or only in part, or it has just been erased.";

/** @param {Version} version @param {Version | undefined} older */
function drawVersion(version, older) {
  const heading = row(
    el("strong", {}, dateTime(version.seen_at)),
    el("span", { className: "quiet grow" }, count(version.chars, "character"), !older && " · the oldest copy"),
    button("Open", () => openSnapshot(version.content_hash), { className: "small" }),
  );
  const changes = older && mayUse("diff") && foldedChanges("What changed", older.content_hash, version.content_hash);
  return el("li", {}, heading, changes);
}

/** @param {string} url @returns {Promise<Version[]>} */
const versionsOf = async (url) => (await callTool("cache", { history: url })).history;

/** @param {string} url */
export async function showHistory(url) {
  const versions = await versionsOf(url);
  const rows = versions.map((version, place) => drawVersion(version, versions[place + 1]));
  const list = rows.length ? el("ol", { className: "timeline" }, rows) : notice("info", NOTHING_TO_SHOW);
  showDialog(`History of ${versions[0]?.title || url}`, quiet(link(url)), list);
}

/** @param {string} url */
export async function openNewest(url) {
  const [newest] = await versionsOf(url);
  if (newest) await openSnapshot(newest.content_hash);
  else showDialog(url, notice("info", NOTHING_TO_SHOW));
}
