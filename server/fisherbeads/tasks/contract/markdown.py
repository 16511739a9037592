"""Researchers' formatted text, as safe HTML."""

from functools import lru_cache

from markdown_it import MarkdownIt

# No raw HTML, and no images, since no page may load anything from another host.
_PARSER = MarkdownIt("commonmark", {"html": False, "breaks": True}).disable("image")


@lru_cache(maxsize=256)
def to_html(text: str) -> str:
    return str(_PARSER.render(text))
