"""The strict join of an input's images to those of a file of references or annotations."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping

from auditor.errors import InputError
from auditor.inputs.names import coco_id, has_image_suffix, stem
from auditor.inputs.samples import Input
from auditor.inputs.table import listed


class Matcher:
    """Two files rarely spell an image alike: 42, `COCO_val2014_000000000042.jpg` and `images/000000000042.jpg`."""

    def __init__(self, source: Input) -> None:
        self._source = source.name
        usable = (sample for sample in source.samples() if sample.error is None)
        self._names = list(dict.fromkeys(sample.image.name for sample in usable))
        if "" in self._names:
            raise InputError(f"Rows of {source.name} name no image, so nothing can be joined. Pass --image-column.")
        self._keys = set(map(_key, self._names))

    def may_match(self, name: str) -> bool:
        """Lets a reader drop the entries of a large file that no sample needs."""
        return _key(name) in self._keys

    def match(self, known: Collection[str], file: str, ids: Mapping[str, str] | None = None) -> dict[str, str]:
        """The name in `known` for each of the input's images. `ids` gives names for bare image ids."""
        buckets: dict[str, list[str]] = defaultdict(list)
        for name in known:
            buckets[_key(name)].append(name)
        found = {name: _best(name, buckets.get(_key(name), ())) for name in self._names}
        found |= {name: [ids[name]] for name in self._names if ids and name in ids and ids[name] in known}
        if lacking := [name for name, matches in found.items() if not matches]:
            raise InputError(
                f"{len(lacking):,} of the {len(found):,} images of {self._source} have nothing in {file}: "
                f"{listed(lacking)}." + (f" Its images are named like {listed(known, 2)}." if known else "")
            )
        self._require_one_each(found, file)
        return {name: matches[0] for name, matches in found.items()}

    def _require_one_each(self, found: dict[str, list[str]], file: str) -> None:
        claims: dict[str, list[str]] = defaultdict(list)
        for name, matches in found.items():
            if len(matches) > 1:
                raise InputError(f"The image {name!r} of {self._source} could be any of {listed(matches)} in {file}.")
            claims[matches[0]].append(name)
        for other, names in claims.items():
            if not all(_same_image(one, another) for one in names for another in names):
                raise InputError(f"{other!r} in {file} could be any of the images {listed(names)} of {self._source}.")


def _key(name: str) -> str:
    number = coco_id(name)
    return stem(name) if number is None else str(number)


def _best(name: str, others: Iterable[str]) -> list[str]:
    """The entries that can be this image. An exact name beats the rest."""
    others = list(others)
    return [name] if name in others else [other for other in others if _same_image(name, other)]


def _same_image(one: str, other: str) -> bool:
    """One COCO id, or one path ending with the other. `cats/1.jpg` is not `dogs/1.jpg`, nor `1.jpg` `1.png`."""
    if (number := coco_id(one)) is not None and number == coco_id(other):
        return True
    if not (has_image_suffix(one) and has_image_suffix(other)):
        one, other = (name.rpartition(".")[0] if has_image_suffix(name) else name for name in (one, other))
    shorter, longer = sorted((f"/{one.lstrip('/')}", f"/{other.lstrip('/')}"), key=len)
    return longer.endswith(shorter)
