"""A table as markdown."""

from outrider_lib_html import Grid


def to_markdown(grid: Grid) -> str:
    if not grid.rows and not grid.headers:
        return ""
    width = max(len(grid.headers), *map(len, grid.rows), 0)
    headers = grid.headers + [""] * (width - len(grid.headers))
    lines = [headers, ["---"] * width, *grid.rows]
    escaped = ([cell.replace("|", "\\|") for cell in line] for line in lines)
    return "\n".join(f"| {' | '.join(line)} |" for line in escaped)
