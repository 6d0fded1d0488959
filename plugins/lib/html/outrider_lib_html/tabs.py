"""Put each tab's label in front of its panel, where a reader of plain text needs it."""

from selectolax.lexbor import LexborHTMLParser


def label_panels(tree: LexborHTMLParser) -> None:
    panels = tree.css('[role="tabpanel"]')
    if not panels:
        return
    tabs = tree.css('[role="tab"]')
    by_id = {tab.id: tab for tab in tabs if tab.id}
    by_panel = {tab.attributes.get("aria-controls"): tab for tab in tabs}
    for position, panel in enumerate(panels):
        tab = by_id.get(panel.attributes.get("aria-labelledby") or "") or by_panel.get(
            panel.id or ""
        )
        if tab is None and len(tabs) == len(panels):
            tab = tabs[position]
        # An accordion's label is already in place, and some "tabs" hold their own panel.
        if tab is None or tab.css_first('[role="tabpanel"], h2, h3, h4') is not None:
            continue
        text = " ".join(tab.text(separator=" ").split())
        if text and panel.first_child is not None:
            label, bold = tree.create_node("p"), tree.create_node("b")
            bold.insert_child(text)
            label.insert_child(bold)
            panel.first_child.insert_before(label)
            tab.decompose()
