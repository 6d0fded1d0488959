// Earlier calls. They are kept beside the token, in the tab's own storage, and go when it goes.

/**
 * @typedef {object} Entry
 * @property {string} channel
 * @property {import("./request.js").Request} request
 * @property {import("./request.js").Arguments} args
 * @property {number} startedAt
 * @property {"running" | "done" | "failed" | "stopped"} state
 * @property {any} [reply] Missing after a reload if there was no room for it.
 * @property {string} [error]
 * @property {string} [jobId]
 */

const KEY = "history";
const MAX_ENTRIES = 100;
/** Browsers allow 5 MB, at up to two bytes a character. */
const MAX_CHARS = 2_400_000;

/** @returns {Entry[]} */
function load() {
  /** @type {Entry[]} */
  const stored = JSON.parse(sessionStorage.getItem(KEY) ?? "[]");
  // The server drops a call when its page leaves.
  return stored.map((entry) => (entry.state === "running" ? { ...entry, state: "stopped" } : entry));
}

/** Of every channel, oldest first. */
export const entries = load();

/** The newest replies get the room that the calls themselves leave. @param {number} room */
function serialize(room) {
  const kept = [];
  for (const entry of entries.slice(-MAX_ENTRIES).reverse()) {
    const bare = JSON.stringify({ ...entry, reply: undefined });
    if (bare.length > room) continue;
    room -= bare.length;
    kept.push({ entry, bare });
  }
  const texts = kept.map(({ entry, bare }) => {
    const whole = JSON.stringify(entry);
    if (whole.length - bare.length > room) return bare;
    room -= whole.length - bare.length;
    return whole;
  });
  return `[${texts.reverse().join(",")}]`;
}

export function save() {
  for (let room = MAX_CHARS; room >= 1; room /= 2) {
    try {
      return sessionStorage.setItem(KEY, serialize(room));
    } catch {
      // This browser has less room.
    }
  }
}

/** @param {Entry} entry */
export function add(entry) {
  entries.push(entry);
  save();
}

/** @param {Entry} entry */
export function remove(entry) {
  if (entries.includes(entry)) entries.splice(entries.indexOf(entry), 1);
  save();
}
