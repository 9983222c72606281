"""From a cell to the captions in it, and what is wrong with each."""

import re
import tomllib
from collections import Counter
from importlib.resources import files
from typing import Any, Literal

from auditor.config import Limits
from auditor.inputs.cells import storable
from auditor.inputs.table import clip

_ENDINGS = tomllib.loads(files("auditor.inputs").joinpath("data/endings.toml").read_text(encoding="utf-8"))
_API_FAILURE = "Failed to obtain answer via API"
_ANSWER_TAGS = re.compile(r"</?answer>")
_WORD = re.compile(r"\w+")
_SENTENCE_END = re.compile(r"(?<=\w{3})[.!?]+\s+|\n+")
_LIST_ITEM = re.compile(r"\s*([-*•]|\d+[.)]|\*\*|\w[\w ]{0,30}:)")
_LONGEST_LOOP = 12
_LONG_ANSWER_WORDS = 50


def candidates_in(cell: Any) -> list[Any]:
    """A list holds several captions for one image."""
    return list(cell) if isinstance(cell, list | tuple) and cell else [cell]


def caption_text(cell: Any, limits: Limits) -> tuple[str, str | None]:
    """The text to audit, and why it cannot be."""
    if not isinstance(cell, str):
        empty = cell is None or cell == [] or cell != cell
        return "", "the caption is empty" if empty else f"the caption is not text: {clip(ascii(cell))}"
    text = cell
    if "</think>" in text:
        text = _ANSWER_TAGS.sub("", text.rpartition("</think>")[2]).strip()
    if len(text) > limits.caption_chars:
        problem = (
            f"the caption has {len(text):,} characters, over the limit of {limits.caption_chars:,} (caption_chars)"
        )
        return storable(text[: limits.caption_chars]), problem
    return storable(text), _fault(text, thought=text is not cell)


def note(caption: str) -> Literal["cut off", "repeats"] | None:
    """A caption that loops is usually cut off as well, and the loop is the cause."""
    if _repeats(caption):
        return "repeats"
    return "cut off" if _is_cut_off(caption.rstrip()) else None


def _fault(text: str, thought: bool) -> str | None:
    if text.lstrip().startswith("<think>") or (thought and not text):
        return "the answer is all reasoning (<think>), with no caption after it"
    if not text.strip(" \t\r\n\0\u200b\ufeff").strip():
        return "the caption is empty"
    return "the model gave no answer: " + _API_FAILURE if _API_FAILURE in text else None


def _repeats(caption: str) -> bool:
    words = _WORD.findall(caption.lower())
    if len(words) - len(set(words)) < 3:
        return False
    sentences = Counter(tuple(_WORD.findall(part)) for part in _SENTENCE_END.split(caption.lower()))
    if any(
        (times > 1 and len(sentence) > 3) or (times > 2 and len(sentence) > 1) for sentence, times in sentences.items()
    ):
        return True
    return any(_loops(words, period) for period in range(1, min(_LONGEST_LOOP, len(words) // 3) + 1))


def _loops(words: list[str], period: int) -> bool:
    """Whether a phrase of `period` words comes three times running, or one word four times."""
    run, needed = 0, max(3, 2 * period)
    for word, earlier in zip(words[period:], words, strict=False):
        run = run + 1 if word == earlier else 0
        if run >= needed:
            return True
    return False


def _is_cut_off(caption: str) -> bool:
    if caption.endswith((",", ";", ":", "(", "-", "\ufffd")):
        return True
    if not caption[-1:].isalnum():
        return False
    *finished, last = _SENTENCE_END.split(caption)
    if _dangles(last, after_a_sentence=bool(finished)):
        return True
    # A long answer that ends every sentence but its last ran into the token limit. Lists often have no full stops.
    punctuated = caption.count(". ") + caption.count(".\n") >= 2 and len(finished) >= 2
    return punctuated and len(caption.split()) >= _LONG_ANSWER_WORDS and not _LIST_ITEM.match(last)


def _dangles(sentence: str, after_a_sentence: bool) -> bool:
    *before, word = sentence.split()[-3:]
    if word in _ENDINGS["always"] or (after_a_sentence and word in ("A", "An", "The", "There", "In")):
        return before[-1:] != ["letter"]
    if word in _ENDINGS["prepositions"]:
        return not (len(before) == 2 and before[0] in ("to", "be", "being"))
    return after_a_sentence and word in _ENDINGS["after_a_sentence"]
