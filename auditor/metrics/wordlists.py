"""The word lists in `data/`."""

import tomllib
from importlib.resources import files
from typing import Any

LISTS: dict[str, Any] = tomllib.loads((files("auditor.metrics") / "data" / "words.toml").read_text(encoding="utf-8"))
