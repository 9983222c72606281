"""Everything that the viewer shows of a run goes through these templates, which escape it.

Streamlit's own text calls read Markdown: a caption would lose its dollar signs there, or load a remote image.
"""

from functools import cache
from pathlib import Path
from typing import Any

import streamlit as st
from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup, escape

from auditor.report.groups import MIN_IMAGES
from auditor.report.measures import MEASURES
from auditor.report.outcome import STATUS_WORDS
from auditor.report.text import shorten, visible

from . import colours
from .entries import mark_of

TEMPLATES = Path(__file__).with_name("templates")

SYMBOLS = {
    "unsupported": "✗", "uncertain": "?", "context": "◇", "supported": "✓", "unverifiable": "–",
    "flagged": "✗", "review": "?", "clean": "✓", "failed": "!",
    "hallucinated": "✗", "unsure": "?", "accurate": "✓",
}  # fmt: skip


def put(name: str, *arguments: Any, **keywords: Any) -> None:
    """Show a macro of the templates, named as "file.macro"."""
    file, macro = name.split(".")
    html = getattr(_environment().get_template(f"{file}.html").module, macro)(*arguments, **keywords)
    st.html(f'<div class="viewer">{html}</div>')


def notice(text: str, tone: str = "doubt") -> None:
    put("parts.notice", text, tone)


def put_assets() -> None:
    st.html(TEMPLATES / "viewer.css")
    with st.container(key="script"):
        st.html(f"<script>{(TEMPLATES / 'viewer.js').read_text('utf-8')}</script>", unsafe_allow_javascript=True)


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(TEMPLATES),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=_as_text,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "shorten": lambda value, length: shorten(str(value), length),
        "thousands": "{:,}".format,
        "percent": lambda share: f"{100 * share:.2f}%",
        "counted": lambda count, noun: f"{count:,} {noun}{'s' * (count != 1)}",
    }
    environment.globals |= {
        "colours": colours,
        "mark_of": mark_of,
        "measures": MEASURES,
        "min_images": MIN_IMAGES,
        "status_words": STATUS_WORDS,
        "symbols": SYMBOLS,
    }
    return environment


def _as_text(value: object) -> object:
    if not isinstance(value, str) or isinstance(value, Markup):
        return value
    # A line break goes as an entity, since Streamlit strips the indentation of the lines that it is given.
    return escape(visible(value.replace("\r\n", "\n"), keep="\n\t")).replace("\n", Markup("&#10;"))
