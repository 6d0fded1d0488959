// The checkboxes that switch categories of tools on and off.

import { api, refreshSession, session } from "./api.js";
import { el, handling, showFailure } from "./dom.js";
import { queue } from "./queue.js";

/** @typedef {{switch_on: string[]} | {switch_off: string[]}} Switch */

/** @type {Record<string, string>} */
const PURPOSES = {
  web: "Search, fetch and crawl the web",
  kb: "Search the stored pages",
  research: "Write reports, and run the agent",
  monitor: "Compare, watch and verify pages",
};

/**
 * Each click sends its own category alone, so that it cannot undo what another tab did.
 * @param {string[]} categories @param {string[]} chosen
 * @param {(change: Switch) => Promise<string[]>} [save] Gives what is now on. Without it nothing can be changed.
 */
export function drawSwitches(categories, chosen, save) {
  const inTurn = queue();
  const boxes = categories.map((value) =>
    el("input", { type: "checkbox", value, checked: chosen.includes(value), disabled: !save }),
  );
  let stored = chosen;
  let pending = 0;
  for (const box of boxes) {
    box.onchange = handling(async () => {
      if (!save) return;
      const change = box.checked ? { switch_on: [box.value] } : { switch_off: [box.value] };
      pending += 1;
      try {
        stored = await inTurn(() => save(change));
      } finally {
        pending -= 1;
        if (!pending) for (const each of boxes) each.checked = stored.includes(each.value);
      }
    });
  }
  return boxes.map((box) => el("label", { title: PURPOSES[box.value] ?? "" }, box, ` ${box.value}`));
}

/** @param {string} channel @param {Switch} change @returns {Promise<string[]>} */
export async function switchChannel(channel, change) {
  const { tools } = await api("PATCH", `/channels/${channel}`, change, undefined, "");
  if (channel === session.channel) await refreshSession();
  return tools;
}

/** A channel's switches, which load themselves. A token's holder only sees what is on. @param {string} channel */
export function drawToggles(channel) {
  const group = el("fieldset", { ariaLabel: `Tools of ${channel}` });
  const load = async () => {
    const { tools } = await api("GET", `/channels/${channel}`, undefined, undefined, "");
    if (!session.isAdmin) return drawSwitches(tools, tools);
    const { categories } = await api("GET", "/settings", undefined, undefined, "");
    return drawSwitches(categories, tools, (change) => switchChannel(channel, change));
  };
  load().then((labels) => group.append(...labels), showFailure);
  return group;
}
