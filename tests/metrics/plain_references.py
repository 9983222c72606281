"""The reference metrics as their definitions read: float64, one caption at a time, on lists of words."""

import math
from collections import Counter
from functools import cache


def grams(words, order):
    return Counter(tuple(words[i : i + order]) for i in range(len(words) - order + 1))


def bleu(captions, references, order):
    product = 1.0
    for n in range(1, order + 1):
        matched = sum(
            min(count, max(grams(reference, n)[gram] for reference in group))
            for caption, group in zip(captions, references, strict=True)
            for gram, count in grams(caption, n).items()
        )
        if not matched:
            return 0.0
        product *= matched / sum(grams(caption, n).total() for caption in captions)
    closest = sum(
        min((abs(len(reference) - len(caption)), len(reference)) for reference in group)[1]
        for caption, group in zip(captions, references, strict=True)
    )
    return min(1, math.exp(1 - closest / sum(map(len, captions)))) * product ** (1 / order)


@cache
def common(first, second):
    if not first or not second:
        return 0
    if first[0] == second[0]:
        return 1 + common(first[1:], second[1:])
    return max(common(first[1:], second), common(first, second[1:]))


def rouge_l(caption, references):
    lengths = [common(tuple(caption), tuple(reference)) for reference in references]
    if not max(lengths):
        return 0.0
    precision = max(lengths) / len(caption)
    recall = max(length / max(len(reference), 1) for length, reference in zip(lengths, references, strict=True))
    return (1 + 1.2**2) * precision * recall / (recall + 1.2**2 * precision)


def cider(caption, references, all_references, guarded):
    def vector(words, order):
        def frequency(gram):
            return sum(any(gram in grams(reference, order) for reference in group) for group in all_references)

        total = math.log(len(all_references))
        return {
            gram: count * (total - math.log(max(1, frequency(gram)))) for gram, count in grams(words, order).items()
        }

    score = 0.0
    for order in range(1, 5):
        for reference in references:
            ours, theirs = vector(caption, order), vector(reference, order)
            dot = sum((min(ours[g], theirs[g]) if guarded else ours[g]) * theirs[g] for g in ours.keys() & theirs)
            norm = math.hypot(*ours.values()) * math.hypot(*theirs.values())
            factor = 10 * math.exp(-((len(caption) - len(reference)) ** 2) / 72) if guarded else 1
            score += factor * dot / norm / 4 / len(references) if norm else 0
    return score


def meteor(caption, reference):
    """With exact matches only, over every alignment: the most matches, and then the fewest chunks."""

    def alignments(i, used):
        if i == len(caption):
            yield ()
            return
        yield from alignments(i + 1, used)
        for j, word in enumerate(reference):
            if word == caption[i] and j not in used:
                yield from (((i, j), *rest) for rest in alignments(i + 1, used | {j}))

    fewer, chunks = min((-len(a), sum((i - 1, j - 1) not in a for i, j in a)) for a in alignments(0, frozenset()))
    if not fewer:
        return 0.0
    precision, recall = -fewer / len(caption), -fewer / len(reference)
    return 10 * precision * recall / (recall + 9 * precision) * (1 - 0.5 * (chunks / -fewer) ** 3)
