"""Is that written there? The reader answers. Where it finds nothing like it, the judge can deny but not confirm."""

from auditor.models.reader import Line
from auditor.verify import questions
from auditor.verify.case import Asking, Case, Finding, Margin
from auditor.verify.readings import Reading, closest

_CONFIDENT = 0.8
_LEGIBLE_PIXELS = 12
_RELATED = 0.6
"""The similarity from which a reading is taken to be of the same lettering."""


def verify(case: Case) -> Asking[Finding]:
    quoted, lines = case.claim.value or "", case.scene.read()
    reading = closest(quoted, lines)
    [judge] = yield [(case.scene.picture, questions.holds(case.claim))]
    if reading is None or (reading.match == "other" and reading.similarity < _RELATED):
        return _not_read(case, lines, {"judge": judge, "read": 0.0, "misread": 0.0})
    if reading.match in ("same", "inside", "look-alike"):
        features = {"judge": judge, "read": reading.confidence, "misread": 0.0}
        reason = f'The image reads "{reading.text}".'
        return Finding("text", features, reason, reading.box, inconclusive=reading.match == "look-alike")
    # The judge says Yes to a word that is one letter off, so its Yes must not outvote the reader.
    return _contradicted(case, reading, {"judge": min(judge, 0.0), "read": 0.0, "misread": reading.confidence})


def _contradicted(case: Case, reading: Reading, features: dict[str, float]) -> Finding:
    quoted = case.claim.value or ""
    if not _legible(case, reading):
        reason = f'The text may read "{reading.text}", but is too small or unclear to tell from "{quoted}".'
        return Finding("text", features, reason, reading.box, inconclusive=True)
    margin = Margin("text", quoted, reading.text, "reader", -reading.confidence)
    reason = f'The image reads "{reading.text}", the caption says "{quoted}".'
    return Finding("text", features, reason, reading.box, (margin,), alternative=reading.text)


def _not_read(case: Case, lines: list[Line], features: dict[str, float]) -> Finding:
    if not lines:
        return Finding("text", features, "No text could be read in the image.", inconclusive=True)
    reason = f'"{case.claim.value}" is not among the words read in the image'
    # Unclear lettering only leaves room for the quotation if there is about as much of it.
    room = sum(len(line.text) for line in lines if not _legible(case, line))
    if room >= len(case.claim.value or "") / 2:
        return Finding("text", features, f"{reason}, but some text is too small or unclear to read.", inconclusive=True)
    if features["judge"] > 0:
        return Finding("text", features, f"{reason}, but the judge thinks it is there.", inconclusive=True)
    return Finding("text", features, f"{reason}.")


def _legible(case: Case, text: Line | Reading) -> bool:
    width, height = case.scene.picture.image.size
    thickness = min((text.box[2] - text.box[0]) * width, (text.box[3] - text.box[1]) * height)
    return text.confidence >= _CONFIDENT and thickness >= _LEGIBLE_PIXELS
