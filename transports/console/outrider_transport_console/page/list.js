import { el } from "./dom.js";

/**
 * A list whose rows outlive a reload of its data, and with them the focus, typed text and busy buttons.
 * @template {{id: string}} Item
 * @param {(item: Item) => {node: HTMLElement, update: (item: Item) => void}} drawRow
 */
export function keyedList(drawRow) {
  const node = el("div", { className: "keyed-list", tabIndex: -1 });
  /** @type {Map<string, ReturnType<typeof drawRow>>} */
  let rows = new Map();

  /** @param {Item[]} items */
  function show(items) {
    const focused = document.activeElement;
    const hadFocus = focused instanceof HTMLElement && node.contains(focused);
    rows = new Map(items.map((item) => [item.id, rows.get(item.id) ?? drawRow(item)]));
    for (const item of items) rows.get(item.id)?.update(item);
    const wanted = [...rows.values()].map((row) => row.node);
    for (const child of [...node.children]) if (!wanted.some((each) => each === child)) child.remove();
    wanted.forEach((each, place) => {
      if (node.children[place] !== each) node.insertBefore(each, node.children[place] ?? null);
    });
    if (hadFocus) (focused.checkVisibility() ? focused : node).focus({ preventScroll: true });
  }
  return { node, show };
}
