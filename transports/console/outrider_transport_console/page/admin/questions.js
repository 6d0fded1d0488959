// What the admin is told and asked before a token is issued or revoked, or a channel deleted.

import { confirmDestroy } from "../dialogs.js";
import { el } from "../dom.js";
import { bytes, count } from "../format.js";
import { request } from "./request.js";

/**
 * @typedef {object} Usage
 * @property {boolean} has_own_data
 * @property {number} pages
 * @property {number} snapshots
 * @property {number} bytes
 * @property {number} watches
 * @property {number} jobs
 * @property {number} channel_watches
 */

const HOLDER_LOSES = "Whoever holds the present token is locked out at once, and their running calls and jobs stop.";

/** @param {string} id @returns {Promise<Usage>} */
export const usageOf = (id) => request("GET", `/channels/${id}/usage`);
/** @param {number} number */
const watches = (number) => count(number, "watch", "watches");
/** @param {...(string | false)} texts */
const paragraphs = (...texts) => texts.map((text) => text && el("p", {}, text));

/** @param {Usage} usage */
function drawUsage(usage) {
  const pages = `${count(usage.pages, "page")} (${count(usage.snapshots, "snapshot")}, ${bytes(usage.bytes)})`;
  return el("ul", {}, [pages, watches(usage.watches), count(usage.jobs, "job")].map((line) => el("li", {}, line)));
}

/** @param {string} id @param {boolean} hasToken */
export async function confirmToken(id, hasToken) {
  if (hasToken) {
    const what = paragraphs(HOLDER_LOSES, "The channel keeps its pages and watches.");
    return confirmDestroy({ title: `Replace the token of ${id}?`, what, action: "Replace token" });
  }
  const usage = await usageOf(id);
  const title = `Issue a token for ${id}?`;
  if (usage.has_own_data) {
    const what = [paragraphs("Whoever gets the token can read and erase what the channel owns:"), drawUsage(usage)];
    return confirmDestroy({ title, what, action: "Issue token" });
  }
  const what = [
    paragraphs(`So far ${id} shares your data. With a token it starts empty, and no longer sees:`),
    drawUsage(usage),
    paragraphs(
      "Nothing is erased: all this stays yours, in the channel console.",
      usage.channel_watches > 0 && `The ${watches(usage.channel_watches)} made through ${id} will go on running, as yours.`,
      "Revoking the token does not undo this.",
    ),
  ];
  return confirmDestroy({ title, what, action: "Issue token" });
}

/** @param {string} id */
export function confirmRevoke(id) {
  const what = paragraphs(HOLDER_LOSES, "The channel keeps its pages, and its watches go on running.");
  return confirmDestroy({ title: `Revoke the token of ${id}?`, what, action: "Revoke token" });
}

/** @param {string} id */
export async function confirmDelete(id) {
  const usage = await usageOf(id);
  const owned = [
    paragraphs("This erases for good all that it owns:"),
    drawUsage(usage),
    paragraphs("Its past searches go too, and any pages that it read with credentials."),
  ];
  const shared = paragraphs(
    `It owns nothing: the ${count(usage.pages, "page")} and ${watches(usage.watches)} that it sees are yours, and stay.`,
  );
  const what = [usage.has_own_data ? owned : shared, paragraphs("Its clients are locked out, and its running calls and jobs stop.")];
  return confirmDestroy({ title: `Delete the channel ${id}?`, what, action: "Delete channel" });
}
