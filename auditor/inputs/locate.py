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
        # Only a folder that the user named may stand in for the start of a path.
        prefixes = ["", *(_prefixes(first_names) if images else ())]
        choices = [(root, prefix) for prefix in prefixes for root in self.roots]
        working = (choice for choice in choices if any(self._matches(name, *choice) for name in first_names))
        self.root, self.prefix = next(working, choices[0])

    def tried(self, name: str) -> list[str]:
        """The paths that were looked at, for a message."""
        if is_url(name):
            return [f"{name} (URLs are not fetched)"]
        number = coco_id(name) if self._coco_ids and name.isdigit() else None
        files = [name if "." in name[-5:] else f"{name}.*"] + ([] if number is None else [f"*{number:012}.*"])
        return list(dict.fromkeys(_joined(root, file) for root in self.roots for file in files))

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
        if self._coco_ids and file.isdigit() and (number := coco_id(file)) is not None:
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
