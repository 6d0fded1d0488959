// Show what a page or folder holds, ask, and erase exactly those addresses.

import { api, callTool, mayUse, session } from "../api.js";
import { confirmDestroy } from "../dialogs.js";
import { el, notice, quiet } from "../dom.js";
import { bytes, count } from "../format.js";
import { listWatches } from "./watch.js";

/** @typedef {{prefix: string, pages: number, snapshots: number, size: number}} Folder */
/** @typedef {{total: Folder, sites: [string, number][], urls: string[]}} Selection */
/** @typedef {{url: string} | {prefix: string}} Target */

const URLS_PER_CALL = 2000;
const LINES_SHOWN = 8;

/** @param {Folder} folder */
export function amount({ pages, snapshots, size }) {
  return `${count(pages, "page")} · ${count(snapshots, "snapshot")} · ${bytes(size)}`;
}

/** @param {Target} target */
function question(target) {
  if ("url" in target) return "Erase this page?";
  return target.prefix ? `Erase everything under ${target.prefix}?` : "Erase every stored page?";
}

/** @param {string[]} urls */
async function watchesOf(urls) {
  if (!mayUse("watch")) return 0;
  const jobs = await listWatches(false);
  const erased = new Set(urls);
  return jobs.filter((job) => erased.has(job.url)).length;
}

/** @param {Selection} selection @param {number} watches */
function drawSelection({ total, sites, urls }, watches) {
  const lines = sites.length > 1 ? sites.map(([site, pages]) => `${site}: ${count(pages, "page")}`) : urls;
  const more = lines.length - LINES_SHOWN;
  return [
    watches > 0 && notice("warning", `${count(watches, "watch", "watches")} will go on, but lose the copies that show what changed.`),
    el("p", {}, el("strong", {}, amount(total))),
    el("ul", { className: "stored-list" }, lines.slice(0, LINES_SHOWN).map((line) => el("li", {}, line))),
    more > 0 && quiet(`and ${count(more)} more`),
    el("p", {}, "History and copies read signed in are erased too. This cannot be undone."),
  ];
}

/** @param {Target} target @returns {Promise<number | null>} How many pages went; null if the person declined. */
export async function askAndErase(target) {
  const { channel } = session;
  /** @type {Selection} */
  const selection = await api("POST", "/console/cache/selection", target);
  const { urls } = selection;
  if (!urls.length) return 0;
  const what = drawSelection(selection, await watchesOf(urls));
  const action = `Erase ${count(urls.length, "page")}`;
  if (!(await confirmDestroy({ title: question(target), what, action }))) return null;
  let erased = 0;
  for (let start = 0; start < urls.length; start += URLS_PER_CALL) {
    const args = { clear: true, urls: urls.slice(start, start + URLS_PER_CALL) };
    erased += (await callTool("cache", args, undefined, channel)).cleared;
  }
  return erased;
}
