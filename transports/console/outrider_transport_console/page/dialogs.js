import { button, el, row } from "./dom.js";

/** @typedef {import("./dom.js").Child} Child */

/** Open a modal dialog, which is removed when it closes. @param {string} title @param {...Child} children */
export function showDialog(title, ...children) {
  const close = button("Close", () => dialog.close());
  const heading = el("div", { className: "row heading" }, el("h2", { className: "grow" }, title), close);
  /** @type {HTMLDialogElement} */
  const dialog = el("dialog", { ariaLabel: title }, heading, children);
  dialog.addEventListener("close", () => dialog.remove());
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}

/**
 * Say what would be lost, and ask. The refusal has the focus.
 * @param {{title: string, what: Child, action: string, refusal?: string}} question `action` and `refusal` label the buttons.
 * @returns {Promise<boolean>} Whether the person agreed.
 */
export function confirmDestroy({ title, what, action, refusal = "Cancel" }) {
  const cancel = button(refusal, () => dialog.close());
  const agree = button(action, () => dialog.close("agreed"), { className: "danger" });
  const dialog = showDialog(title, el("div", { className: "what" }, what), row(cancel, agree));
  dialog.className = "question";
  dialog.querySelector(".heading button")?.remove();
  cancel.focus();
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => resolve(dialog.returnValue === "agreed"));
  });
}
