// Calls to the server, and who makes them.

import { queue } from "./queue.js";

/**
 * @typedef {object} Tool
 * @property {string} name
 * @property {string} description
 * @property {string} category
 * @property {string[]} positional
 * @property {{properties: Record<string, any>, required?: string[]}} input_schema
 */

/** The channel in which the admin's own calls run. */
export const OWN_CHANNEL = "console";
/** A person reads these replies, so no budget for a model should cut them. */
const MAX_TOKENS_OUT = 200000;

export const session = {
  channel: "",
  /** @type {string[]} */
  channels: [],
  isAdmin: false,
  /** What the channel may use. @type {Tool[]} */
  tools: [],
};

/** Fires "change" after `refreshSession`, and "refused" when the server rejects the token. */
export const sessionEvents = new EventTarget();

export class ApiError extends Error {
  /** @param {string} message @param {{hint?: string, status?: number, reason?: string}} details */
  constructor(message, { hint = "", status = 0, reason = "" }) {
    super(message);
    this.hint = hint;
    /** 0 if the server did not answer. */
    this.status = status;
    this.reason = reason;
  }
}

export const token = () => sessionStorage.getItem("token") ?? "";

/** @param {string} name */
export const mayUse = (name) => session.tools.some((tool) => tool.name === name);

/**
 * @param {string} method @param {string} path @param {unknown} [body]
 * @param {AbortSignal} [signal] @param {string} [channel]
 * @returns {Promise<any>}
 */
export async function api(method, path, body, signal, channel = session.channel) {
  const headers = new Headers({ "Content-Type": "application/json" });
  if (token()) headers.set("Authorization", `Bearer ${token()}`);
  if (channel) headers.set("X-Outrider-Channel", channel);
  let response, reply;
  try {
    response = await fetch(path, { method, headers, signal, body: body ? JSON.stringify(body) : null });
    reply = await response.json();
  } catch {
    signal?.throwIfAborted();
    throw new ApiError("Outrider's server is not answering.", { hint: "Check that it is running, then try again." });
  }
  if (response.ok) return reply;
  const { status } = response;
  if (status === 401 && reply.error_reason === "unauthorized") {
    sessionEvents.dispatchEvent(new Event("refused"));
    throw new DOMException("The sign-in form says why.", "AbortError");
  }
  throw new ApiError(reply.error, { hint: (reply.hint ?? "").replace("web_tools_rate_limit", "“Web calls a minute” in Admin"), status, reason: reply.error_reason });
}

/** @param {string} name @param {Record<string, unknown>} args @param {AbortSignal} [signal] @param {string} [channel] */
export function callTool(name, args, signal, channel) {
  return api("POST", `/v1/${name}`, { max_tokens_out: MAX_TOKENS_OUT, ...args }, signal, channel);
}

/** @param {string} path */
const getOutsideChannel = (path) => api("GET", path, undefined, undefined, "");

/** The admin's own calls have every tool and no rate limit. */
async function createOwnChannel() {
  const { categories } = await getOutsideChannel("/settings");
  const fields = { id: OWN_CHANNEL, tools: categories, web_tools_rate_limit: 0 };
  try {
    await api("POST", "/channels", fields, undefined, "");
  } catch (error) {
    if (!(error instanceof ApiError && error.status === 409)) throw error; // Another tab was first.
  }
}

/** @param {string | null} [wanted] */
async function loadSession(wanted) {
  const caller = await getOutsideChannel("/console/caller");
  /** @type {{id: string}[]} */
  const listed = await getOutsideChannel("/channels");
  const channels = listed.map(({ id }) => id);
  if (caller.is_admin && !channels.includes(OWN_CHANNEL)) {
    await createOwnChannel();
    channels.push(OWN_CHANNEL);
  }
  const choices = [wanted, session.channel, OWN_CHANNEL];
  const channel = choices.find((name) => name && channels.includes(name)) ?? caller.channel;
  const tools = await api("GET", "/v1/tools", undefined, undefined, channel);
  Object.assign(session, { channel, channels, tools, isAdmin: caller.is_admin });
  sessionEvents.dispatchEvent(new Event("change"));
}

/** So that a slow refresh cannot undo a later change of channel. */
const inTurn = queue();

/** Read again who is signed in, the channels and the tools. @param {string | null} [wanted] A channel to change to. */
export const refreshSession = (wanted) => inTurn(() => loadSession(wanted));
