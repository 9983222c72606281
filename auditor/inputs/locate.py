"""From the name that a row gives its image to a file."""

import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

from auditor.errors import InputError
from auditor.inputs.cells import storable
from auditor.inputs.names import coco_id, has_image_suffix, is_file, is_url, stem
from auditor.inputs.table import clip, listed
from auditor.records import ImageSource

Located = tuple[ImageSource, str | None]
"""An image, and why it cannot be used."""

_COCO_FOLDER = re.compile(r"(train|val|test)20\d\d")
_LONGEST_NAME = 4096


class Locator:
    """Finds images under one root. The root is chosen once for the file, so that no two names share a file."""

    def __init__(self, folder: Path, images: Path | None, first_names: Sequence[str], coco_ids: bool) -> None:
        if images is not None and not images.is_dir():
            raise InputError(f"--images: {images} is not a folder.")
        self._coco_ids = coco_ids
        self._listing = lru_cache(maxsize=64)(_listing)
        self.locate = lru_cache(maxsize=1024)(self._locate)
        self.roots = [str(images)] if images else [str(folder), str(folder / "images")]
        working = [root for root in self.roots if any(self._matches(name, root, "") for name in first_names)]
        self.root = (working or self.roots)[0]
        # Only a folder that the user named may stand in for the start of a path.
        self.prefix = self._replaced_prefix(first_names) if images and not working else ""

    def tried(self, name: str) -> list[str]:
        """The paths that were looked at, for a message."""
        if is_url(name):
            return [f"{name} (URLs are not fetched)"]
        number = coco_id(name) if self._coco_ids and name.isdigit() else None
        files = [name if "." in name[-5:] else f"{name}.*"] + ([] if number is None else [f"*{number:012}.*"])
        return list(dict.fromkeys(_joined(root, file) for root in self.roots for file in files))

    def _replaced_prefix(self, names: Sequence[str]) -> str:
        """The start of the paths that the root stands for. None does where `train/1.jpg` and `val/1.jpg` both fit."""
        found: dict[str, set[str]] = {}
        for prefix in _prefixes(names):
            inside = [name for name in names if name.startswith(prefix)]
            paths = {path for name in inside for path in self._matches(name, self.root, prefix)}
            if paths and not prefix.startswith(tuple(found)):
                found[prefix] = paths
        same_name = [prefix for prefix in found if Path(prefix).name == Path(self.root).name]
        fitting = {prefix: found[prefix] for prefix in same_name or found}
        distinct = sum(map(len, fitting.values())) == len(set().union(*fitting.values()))
        return max(fitting, key=lambda prefix: len(fitting[prefix]), default="") if distinct else ""

    def _locate(self, name: str) -> Located:
        if not name or len(name) > _LONGEST_NAME:
            return ImageSource(
                clip(name)
            ), "the image's name is too long for a path" if name else "the row has no image"
        paths = self._matches(name, self.root, self.prefix)
        if len(paths) > 1:
            files = listed(os.path.relpath(path, self.root) for path in paths)
            return ImageSource(name), f"the image {name!r} could be any of {files}; give its full file name"
        if paths:
            if storable(paths[0]) != paths[0]:
                return ImageSource(name), "the image's path is not valid Unicode; rename the file or its folder"
            return ImageSource(_completed(name, paths[0]), paths[0]), None
        if is_url(name):
            return ImageSource(name), "the image is a URL, and URLs are not fetched; download it and pass --images"
        path = storable(_joined(self.root, name.removeprefix(self.prefix)))
        return ImageSource(name, path), f"image not found: {path}"

    def _matches(self, name: str, root: str, prefix: str) -> list[str]:
        name = name.removeprefix(prefix)
        if not name or is_url(name):
            return []
        path = _joined(root, name)
        if is_file(path):
            return [path]
        folder, file = os.path.split(path)
        listing = self._listing(folder)
        found = listing.get(_folded(file), [])
        found = [other for other in found if stem(other) == file] or found
        # COCO's ids hold across its releases, which name the same photo differently.
        if self._coco_ids and (number := coco_id(file)) is not None:
            found = sorted({*found, *listing.get(number, [])})
        return [_joined(folder, other) for other in found]


def _listing(folder: str) -> dict[str | int, list[str]]:
    """A folder's images by name, by stem and by COCO id. Ids are also looked for in COCO's own subfolders."""
    index: dict[str | int, list[str]] = defaultdict(list)
    for entry in _entries(folder):
        if has_image_suffix(entry):
            index[_folded(entry)].append(entry)
            index[_folded(stem(entry))].append(entry)
        inside = _COCO_FOLDER.fullmatch(entry)
        for file in [f"{entry}/{name}" for name in _entries(_joined(folder, entry))] if inside else [entry]:
            if has_image_suffix(file) and (number := coco_id(file)) is not None:
                index[number].append(file)
    return dict(index)


def _entries(folder: str) -> list[str]:
    try:
        return sorted(os.listdir(folder))  # noqa: PTH208
    except (OSError, ValueError):
        return []


def _joined(root: str, name: str) -> str:
    # This runs for every row, and pathlib would double the time that reading takes.
    return os.path.join(root, name)  # noqa: PTH118


def _folded(name: str) -> str:
    """Windows ignores letter case, and macOS stores accents as separate characters."""
    return unicodedata.normalize("NFC", name).casefold()


def _prefixes(names: Sequence[str]) -> list[str]:
    """The leading folders of the names, shortest first."""
    found = {name[: slash.end()] for name in names if len(name) <= _LONGEST_NAME for slash in re.finditer("/", name)}
    return sorted(found, key=lambda prefix: (prefix.count("/"), prefix))[:200]


def _completed(name: str, path: str) -> str:
    """A stem or an id becomes its file's name, so that every spelling of one image is one name."""
    if has_image_suffix(name):
        return name
    folder, slash, _ = name.rpartition("/")
    return folder + slash + Path(path).name
