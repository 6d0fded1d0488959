// The channels, and the defaults for new ones.

import { OWN_CHANNEL, refreshSession, session, token } from "../api.js";
import { showDialog } from "../dialogs.js";
import { button, card, el, form, input, item, notice, pre, quiet, row, showFailure } from "../dom.js";
import { copyButton } from "../files.js";
import { drawSwitches, switchChannel } from "../toggles.js";
import { drawLimit } from "./limit.js";
import { keyedList } from "../list.js";
import { confirmDelete, confirmRevoke, confirmToken, usageOf } from "./questions.js";
import { request } from "./request.js";

/**
 * @typedef {{id: string, tools: string[], web_tools_rate_limit: number, has_token: boolean}} Channel
 * @typedef {{categories: string[], default_tools: string[], web_tools_rate_limit: number}} Settings
 */

/** @param {Settings} settings */
export function drawDefaults({ categories, default_tools, web_tools_rate_limit }) {
  const save = (/** @type {object} */ fields) => request("PATCH", "/settings", fields);
  const switches = drawSwitches(categories, default_tools, async (change) => (await save(change)).default_tools);
  return card(
    "Defaults for new channels",
    el("fieldset", { ariaLabel: "Default tools" }, switches),
    drawLimit(web_tools_rate_limit, (limit) => save({ web_tools_rate_limit: limit })),
  );
}

/** @param {string} id @param {string} secret */
function showToken(id, secret) {
  const warning = notice("warning", "Copy it now: it is shown only once.");
  showDialog(`The token of ${id}`, warning, pre(secret), row(copyButton(secret))).classList.add("question");
}

function drawOwnNote() {
  const note = el("div", {}, quiet("Your own channel in this console. It gets no token, which would hide your pages and watches from you."));
  const apart = "This channel was given a token, so it does not see your pages and watches. Delete it, and a new one that sees them takes its place.";
  usageOf(OWN_CHANNEL).then((usage) => usage.has_own_data && note.replaceChildren(notice("warning", apart)), showFailure);
  return note;
}

/** @param {Channel} channel @param {string[]} categories @param {() => Promise<void>} reload */
function drawChannel({ id, tools, web_tools_rate_limit }, categories, reload) {
  const path = `/channels/${id}`;
  const isOwn = id === OWN_CHANNEL;

  async function issueToken() {
    // Another tab may have issued one since.
    const { has_token } = await request("GET", path);
    if (!(await confirmToken(id, has_token))) return;
    showToken(id, (await request("PATCH", path, { token: true })).token);
    await reload();
  }

  async function revokeToken() {
    if (!(await confirmRevoke(id))) return;
    await request("PATCH", path, { token: false });
    await reload();
  }

  async function remove() {
    if (!(await confirmDelete(id))) return;
    await request("DELETE", path);
    await reload();
  }

  const badge = el("span", { className: "badge" }, "Has a token");
  const issue = button("Issue token", issueToken, { hidden: isOwn || !token() });
  const revoke = button("Revoke token", revokeToken);
  const actions = row(issue, revoke, button("Delete", remove, { className: "danger" }));
  const node = item(
    row(el("div", { className: "grow" }, el("h3", {}, id), " ", badge), actions),
    isOwn && drawOwnNote(),
    el("fieldset", { ariaLabel: `Tools of ${id}` }, drawSwitches(categories, tools, (change) => switchChannel(id, change))),
    drawLimit(web_tools_rate_limit, (limit) => request("PATCH", path, { web_tools_rate_limit: limit })),
  );
  Object.assign(node, { role: "group", ariaLabel: `Channel ${id}` });

  /** @param {Channel} latest */
  function update({ has_token }) {
    badge.hidden = revoke.hidden = !has_token;
    issue.textContent = has_token ? "Replace token" : "Issue token";
  }
  return { node, update };
}

/** @param {Channel[]} first @param {string[]} categories */
export function drawChannels(first, categories) {
  const list = keyedList((/** @type {Channel} */ channel) => drawChannel(channel, categories, reload));

  async function reload() {
    list.show(await request("GET", "/channels"));
    await refreshSession();
    // It has just made the admin's own channel again, if that was deleted.
    if (list.node.children.length < session.channels.length) list.show(await request("GET", "/channels"));
  }

  const name = input("Name of a new channel", { required: true, autocapitalize: "none" });
  async function create() {
    const typed = name.value;
    await request("POST", "/channels", { id: typed.trim() });
    if (name.value === typed) name.value = "";
    await reload();
  }

  list.show(first);
  return card(
    "Channels",
    quiet("A channel gives one chat or client its own tools and rate limit. With a token it also has its own pages and watches."),
    !token() && quiet("To issue tokens, give the server one first: run ", el("code", {}, "outrider config set api_token TOKEN"), " and restart it."),
    form("Create", create, name),
    list.node,
  );
}
