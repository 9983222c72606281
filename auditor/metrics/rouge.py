"""ROUGE-L (Lin, 2004), as the COCO toolkit combines it over references."""

from collections.abc import Sequence

BETA = 1.2


def rouge_l(caption: Sequence[str], references: Sequence[Sequence[str]]) -> float:
    """The F-measure of the best precision and the best recall, which may come from different references."""
    places: dict[str, int] = {}
    for place, word in enumerate(caption):
        places[word] = places.get(word, 0) | 1 << place
    common = [_common_length(places, len(caption), reference) for reference in references]
    if not any(common):
        return 0.0
    precision = max(common) / len(caption)
    recall = max(length / len(reference) for length, reference in zip(common, references, strict=True) if length)
    return (1 + BETA**2) * precision * recall / (recall + BETA**2 * precision)


def _common_length(places: dict[str, int], length: int, reference: Sequence[str]) -> int:
    """The longest common subsequence. One integer holds a row of the usual table: a 0 bit is where it steps up."""
    full = row = (1 << length) - 1
    for word in reference:
        if matches := row & places.get(word, 0):
            row = ((row + matches) | (row - matches)) & full
    return length - row.bit_count()
