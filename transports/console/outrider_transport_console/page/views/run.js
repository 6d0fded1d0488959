// The Run view: the channel's earlier calls, above the bar.

import { session, sessionEvents } from "../api.js";
import { confirmDestroy } from "../dialogs.js";
import { byId, el, quiet } from "../dom.js";
import { count } from "../format.js";
import { Bar } from "../run/bar.js";
import { startCall, stopCall } from "../run/calls.js";
import { drawCard } from "../run/card.js";
import { entries, remove } from "../run/history.js";

/** @typedef {import("../run/history.js").Entry} Entry */

/** Older cards start closed, so that a long history opens at once. */
const OPEN_CARDS = 3;

const log = el("div", { id: "log" });
/** There is one, so what is typed outlasts a look at another view. */
const bar = new Bar(run);
/** @type {AbortSignal} */
let viewSignal;

/** @param {import("../run/request.js").Request} request */
async function run(request) {
  const entry = await startCall(request);
  if (entry?.channel === session.channel) addCard(entry, true).scrollIntoView();
  return Boolean(entry);
}

/** @param {Entry} entry */
function confirmRemove({ request, jobId }) {
  const kept = jobId ? "Its job is left as it is, under Jobs." : "The pages that it read stay stored.";
  const what = [el("p", {}, `${request.tool} ${request.text}`), quiet(kept)];
  return confirmDestroy({ title: "Remove this call from the history?", what, action: "Remove" });
}

/** @param {Entry} entry @param {boolean} isOpen */
function addCard(entry, isOpen) {
  const removed = new AbortController();
  const actions = {
    rerun: () => run(entry.request),
    edit: () => bar.fill(entry.request),
    remove: async () => {
      if (!(await confirmRemove(entry))) return;
      stopCall(entry);
      remove(entry);
      removed.abort();
      slot.remove();
      bar.focus();
    },
  };
  const card = drawCard(entry, actions, isOpen, AbortSignal.any([viewSignal, removed.signal]));
  const slot = el("div", { className: "slot" }, card);
  log.append(slot);
  return slot;
}

function drawWelcome() {
  const elsewhere = entries.filter(({ channel }) => channel !== session.channel).length;
  return el("div", { id: "welcome" },
    el("p", {}, "Pick a tool, and type a question or an address."),
    quiet("Replies stay in this tab until you sign out or close it."),
    elsewhere > 0 && quiet(`${count(elsewhere, "earlier call")} can be seen in other channels.`),
  );
}

/** @param {HTMLElement} view @param {AbortSignal} signal */
export function show(view, signal) {
  viewSignal = signal;
  log.replaceChildren(drawWelcome());
  view.append(log, bar.node);
  sessionEvents.addEventListener("change", () => bar.refresh(), { signal });
  bar.closeMenu();
  bar.refresh();
  // The arrow keys step through the channels, and each step shows this view anew.
  if (document.activeElement !== byId("channel")) bar.focus();
  const own = entries.filter(({ channel }) => channel === session.channel);
  const cards = own.map((entry, place) => addCard(entry, place >= own.length - OPEN_CARDS || entry.state === "running"));
  cards.at(-1)?.scrollIntoView();
}
