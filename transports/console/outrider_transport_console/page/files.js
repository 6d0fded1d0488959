// Buttons that take text out of the console.

import { button, el } from "./dom.js";

/** @typedef {string | (() => string | Promise<string>)} Text */

const COPIED_MS = 1500;
const DOWNLOAD_MS = 60000;

/** @param {Text} text */
const read = async (text) => (typeof text === "string" ? text : text());

/** Browsers give no `navigator.clipboard` to a page served over plain HTTP from another machine. @param {string} text */
async function copy(text) {
  if (navigator.clipboard) return navigator.clipboard.writeText(text);
  const fill = (/** @type {ClipboardEvent} */ event) => {
    event.clipboardData?.setData("text/plain", text);
    event.preventDefault();
  };
  document.addEventListener("copy", fill);
  const copied = document.execCommand("copy");
  document.removeEventListener("copy", fill);
  if (!copied) throw new Error("The browser refused to copy. Select the text, and copy it by hand.");
}

/** @param {Text} text @param {string} [label] */
export function copyButton(text, label = "Copy") {
  const node = button(label, async () => {
    await copy(await read(text));
    node.textContent = "Copied";
    setTimeout(() => (node.textContent = label), COPIED_MS);
  });
  return node;
}

/** @param {string} name Of the file. @param {Text} text @param {string} [label] @param {string} [type] */
export function saveButton(name, text, label = "Save", type = "application/octet-stream") {
  return button(label, async () => {
    const href = URL.createObjectURL(new Blob([await read(text)], { type }));
    el("a", { href, download: name }).click();
    setTimeout(() => URL.revokeObjectURL(href), DOWNLOAD_MS);
  });
}
