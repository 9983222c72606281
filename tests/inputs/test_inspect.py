import json
import subprocess
import sys

from tests.inputs.builders import jsonl, write

ROWS = [
    {"id": "007", "image": "a.png", "caption": "A [red]dog\x1b[2J and a", "model": "m"},
    {"id": "008", "image": "gone.png", "caption": "A cat.", "model": "m"},
]


def inspect(*arguments):
    script = "import sys; from auditor.cli import main; main()"
    command = [sys.executable, "-X", "importtime", "-c", script, "inspect", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True)


def test_it_shows_the_shape_the_rows_and_the_failures(folder):
    result = inspect(write(folder / "t.jsonl", jsonl(ROWS)))
    assert result.returncode == 0
    for text in ("JSONL", "model (text)", "for 1 of 2 captions", r"A [red]dog\x1b[2J", "line 2: image not found"):
        assert text in result.stdout


def test_json_gives_every_sample_and_imports_nothing_heavy(folder):
    result = inspect(write(folder / "t.jsonl", jsonl(ROWS)), "--json", "--max", "caption_chars=50")
    first, second = map(json.loads, result.stdout.splitlines())
    assert first == {"id": "007", "image": "a.png", "caption": ROWS[0]["caption"], "note": "cut off"}
    assert "not found" in second["error"]
    imported = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    assert "pydantic" in imported
    assert not imported & {"numpy", "pandas", "pyarrow", "openpyxl", "PIL", "torch"}


def test_an_unreadable_file_ends_with_one_message_and_exit_2(folder):
    result = inspect(write(folder / "t.json", '[{"image": "a.png", "caption": "A'), "--json")
    said = [line for line in result.stderr.splitlines() if not line.startswith("import time")]
    assert (result.returncode, result.stdout) == (2, "")
    assert said == ["Error: t.json cannot be read as JSON at line 1: the file is cut off."]
