"""A report's blocks as Markdown, as plot files, and as one self-contained HTML page."""

import base64
import re
from collections.abc import Sequence
from pathlib import Path

from markdown_it import MarkdownIt

from bench.render import plots
from bench.render.blocks import Block, Plot, Table


def write_markdown(blocks: Sequence[Block], path: Path) -> None:
    """Write the blocks to `path`, and their plots to `plots/` beside it."""
    parts = []
    for block in blocks:
        if isinstance(block, Plot):
            plots.save(block, path.parent / "plots" / f"{block.name}.svg")
            parts.append(f"![{block.description}](plots/{block.name}.svg)")
        elif isinstance(block, Table):
            parts += [block.markdown()] if block.rows else []
        else:
            parts.append(block)
    path.write_text("\n\n".join(parts) + "\n", encoding="utf-8")


def write_html(source: Path, path: Path) -> None:
    def embed(image: re.Match[str]) -> str:
        encoded = base64.b64encode((source.parent / image[1]).read_bytes()).decode()
        return f'<img src="data:image/svg+xml;base64,{encoded}"'

    body = MarkdownIt("js-default").render(source.read_text(encoding="utf-8"))
    body = re.sub(r'<img src="(plots/[\w-]+\.svg)"', embed, body)
    headings = re.findall(r"<h2>(.*?)</h2>", body)
    for index, heading in enumerate(headings):
        body = body.replace(f"<h2>{heading}</h2>", f'<h2 id="part-{index}">{heading}</h2>')
    links = "".join(f'<a href="#part-{i}">{heading}</a>' for i, heading in enumerate(headings))
    body = body.replace("</h1>", f"</h1><nav>{links}</nav>", 1)
    template = Path(__file__).with_name("page.html").read_text(encoding="utf-8")
    path.write_text(template.replace("{body}", body), encoding="utf-8")
