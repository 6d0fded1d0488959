"use strict";
// Every string becomes a text node here; nothing in the console parses markup.

const byId = (id) => document.getElementById(id);

function el(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children.flat(2).filter((child) => child || child === 0));
  return node;
}

const quiet = (...children) => el("p", { className: "quiet" }, ...children);
const row = (...children) => el("div", { className: "row" }, ...children);
const card = (title, ...children) => el("div", { className: "card" }, el("h2", {}, title), ...children);
const item = (...children) => el("div", { className: "item" }, ...children);
const pre = (...children) => el("pre", { tabIndex: 0 }, ...children);
const input = (label, more) => el("input", { ariaLabel: label, placeholder: label, ...more });
const explain = (error) => `${error.message} ${error.hint ?? ""}`;

/** Make a handler whose failure is shown. */
function handling(work) {
  return async (event) => {
    if (event?.type === "submit") event.preventDefault();
    byId("notice").textContent = "";
    try {
      await work(event);
    } catch (error) {
      byId("notice").textContent = explain(error);
    }
  };
}

function button(label, work, more) {
  return el("button", { type: "button", onclick: handling(work), ...more }, label);
}

function form(label, work, ...fields) {
  const submit = el("button", { className: "main" }, label);
  return el("form", { className: "row", onsubmit: handling(work) }, ...fields, submit);
}

/** Replace a view's content; the keyboard keeps its place. */
function redraw(view, ...children) {
  const controls = () => [...view.querySelectorAll("button, input, select, a")];
  const place = controls().indexOf(document.activeElement);
  view.replaceChildren(...children.flat());
  if (place >= 0) (controls()[place] ?? controls().at(-1))?.focus();
}

function link(url, text) {
  const properties = { href: url, target: "_blank", rel: "noopener noreferrer" };
  return /^https?:\/\//i.test(url) ? el("a", properties, text || url) : el("span", {}, text || url);
}

/** Each row is a name, a share from 0 to 1, and the figure to print. */
function bars(rows) {
  const cells = rows.map(([name, share, figure]) => {
    const filled = el("div", {});
    filled.style.width = `${100 * Math.min(Math.max(share, 0), 1)}%`;
    return [el("span", {}, name), el("div", { className: "bar" }, filled), el("span", {}, figure)];
  });
  return el("div", { className: "bars" }, cells);
}

function checkboxes(names, chosen, save) {
  const boxes = names.map((value) =>
    el("input", { type: "checkbox", value, checked: chosen.includes(value), disabled: !save }),
  );
  // Saved one after another, so that quick clicks cannot overtake each other.
  let saving = Promise.resolve();
  for (const box of boxes) {
    box.onchange = handling(() => {
      const now = boxes.filter((each) => each.checked).map((each) => each.value);
      const mine = saving.then(() => save(now));
      saving = mine.catch(() => (box.checked = !box.checked));
      return mine;
    });
  }
  return boxes.map((box) => el("label", {}, box, ` ${box.value}`));
}
