// The field for a rate limit.

import { el, explain, isAbort } from "../dom.js";
import { count } from "../format.js";
import { queue } from "../queue.js";

const HIGHEST = 100000;

/** @param {number} limit */
const inWords = (limit) => (limit ? `${count(limit, "call")} a minute` : "no limit");

/** It saves when it is left. @param {number} stored @param {(limit: number) => Promise<unknown>} save */
export function drawLimit(stored, save) {
  const inTurn = queue();
  const field = el("input", { type: "number", min: "0", max: `${HIGHEST}`, required: true, value: `${stored}` });
  const status = el("span", { role: "status" });

  /** @param {string} className @param {string} text */
  function say(className, text) {
    Object.assign(status, { className, textContent: text });
    field.ariaInvalid = `${className === "bad"}`;
  }

  async function submit() {
    if (!field.validity.valid) {
      const rule = `Type a whole number up to ${count(HIGHEST)}, or 0 for no limit.`;
      return say("bad", `Not saved. ${rule} It stays at ${inWords(stored)}.`);
    }
    const limit = field.valueAsNumber;
    say("quiet", "Saving…");
    try {
      await save(limit);
      stored = limit;
      say("good", `Saved: ${inWords(limit)}.`);
    } catch (error) {
      if (!isAbort(error)) say("bad", `Not saved. ${explain(error)}`);
    }
  }

  field.onchange = () => inTurn(submit);
  const label = el("label", {}, "Web calls a minute ", field, el("span", { className: "quiet" }, " 0 is no limit"));
  return el("div", { className: "row rate-limit" }, label, status);
}
