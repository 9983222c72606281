"""WordNet's synonym sets, read from NLTK's data or from the system's package."""

import hashlib
import os
import sys
import zipfile
from collections.abc import Iterator
from importlib.resources.abc import Traversable
from pathlib import Path

from auditor.errors import ModelError
from auditor.metrics.wordlists import LISTS

_ENDINGS = {part: [rule.split(":") for rule in rules] for part, rules in LISTS["endings"].items()}
_SYSTEM_FOLDERS = ("/usr/share/wordnet", "/usr/share/wordnet-3.0/dict", "/usr/local/WordNet-3.0/dict")
_NLTK_FOLDERS = ("~", sys.prefix, f"{sys.prefix}/share", "/usr/share", "/usr/local/share")
_MISSING = (
    "METEOR needs WordNet. Install it with `apt install wordnet-base`, "
    "or with `pip install nltk && python -m nltk.downloader wordnet`."
)


class WordNet:
    """Only the indexes and the lists of irregular forms are read."""

    def __init__(self, folder: Traversable) -> None:
        files = {name: (folder / name).read_bytes() for part in _ENDINGS for name in (f"index.{part}", f"{part}.exc")}
        self._index = {part: _table(files[f"index.{part}"]) for part in _ENDINGS}
        self._irregular = {part: _table(files[f"{part}.exc"]) for part in _ENDINGS}
        self._known: dict[str, frozenset[str]] = {}
        self.digest = hashlib.sha256(b"".join(files.values())).hexdigest()[:16]

    @classmethod
    def find(cls) -> "WordNet":
        """The first copy that can be read. Raises ModelError, with the commands that install one."""
        for place in _places():
            try:
                return cls(zipfile.Path(place, "wordnet/") if place.suffix == ".zip" else place)
            except (OSError, KeyError, zipfile.BadZipFile):
                continue
        raise ModelError(_MISSING)

    def senses(self, word: str) -> frozenset[str]:
        """The synonym sets of a word, in any inflection. Two words are synonyms when they share one."""
        if word not in self._known:
            self._known[word] = frozenset(sense for part in _ENDINGS for sense in self._senses(word, part))
        return self._known[word]

    def _senses(self, word: str, part: str) -> Iterator[str]:
        regular = [word.removesuffix(ending) + base for ending, base in _ENDINGS[part] if word.endswith(ending)]
        for form in (word, *(self._irregular[part].get(word, "").split() or regular)):
            # An entry gives the number of its senses second, and ends with their offsets.
            if fields := self._index[part].get(form, "").split():
                yield from (part + offset for offset in fields[-int(fields[1]) :])


def _table(data: bytes) -> dict[str, str]:
    lines = (line.partition(" ") for line in data.decode("latin-1").splitlines())
    return {word: rest for word, _, rest in lines if word}


def _places() -> Iterator[Path]:
    named = [Path(folder) for folder in os.environ.get("NLTK_DATA", "").split(os.pathsep) if folder]
    for folder in (*named, *(Path(os.path.expanduser(parent), "nltk_data") for parent in _NLTK_FOLDERS)):  # noqa: PTH111
        yield from (folder / "corpora" / "wordnet", folder / "corpora" / "wordnet.zip")
    yield from map(Path, _SYSTEM_FOLDERS)
