"""Runs the `sh` and `python` examples of the README and of every page, in order, with the real models."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import auditor
from auditor.api.demo import run_demo

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
THINGS = {"chelsea": "cat", "coffee": "cup", "motorcycle": "motorcycle", "astronaut": "person", "rocket": "tower"}
ABSENT = ("bus", "giraffe")

# An example that starts a server, installs the project or is a benchmark has a test of its own, or none.
NOT_RUN = re.compile(r"^(make|pip|git|auditor view|python benchmarks/).*\n", re.MULTILINE)


def examples(page):
    return re.findall(r"^```(sh|python)\n(.*?)^```", page.read_text("utf-8"), re.DOTALL | re.MULTILINE)


def write(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))


@pytest.fixture(scope="module")
def project(tmp_path_factory, photos):
    """The files that the examples take a reader to have."""
    folder = shutil.copytree(photos, tmp_path_factory.mktemp("manual") / "project")
    write(
        folder / "outputs.jsonl",
        [
            {"image": f"{name}.png", "caption": f"A {noun}.", "model": model}
            for name in ("chelsea", "coffee")
            for model, noun in (("old", "bus"), ("new", THINGS[name]))
        ],
    )
    write(
        folder / "labelled.jsonl",
        [
            {"image": f"{name}.png", "caption": wording.format(noun), "faithful": noun == thing}
            for name, thing in THINGS.items()
            for noun in (thing, *ABSENT)
            for wording in ("A {}.", "There is a {}.")
        ],
    )
    run_demo(folder / "reports" / "demo")
    return folder


@pytest.mark.parametrize("page", [page for page in PAGES if examples(page)], ids=lambda page: page.name)
def test_the_examples_run(page, project, tmp_path, evidence_cache):
    folder = shutil.copytree(project, tmp_path / "project")
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    for language, code in examples(page):
        if "cache clear" in code:
            environment["AUDITOR_CACHE"] = str(tmp_path / "cache")
        calls = "".join(f"{name}()\n" for name in re.findall(r"^def (test_\w+)", code, re.MULTILINE))
        command = ["bash", "-ec", NOT_RUN.sub("", code)] if language == "sh" else [sys.executable, "-c", code + calls]
        done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
        assert done.returncode == 0, f"{code}\n{done.stdout}\n{done.stderr}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    text = re.sub(r"^```.*?^```", "", page.read_text("utf-8"), flags=re.DOTALL | re.MULTILINE)
    for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text):
        target = page.parent / name if name else page
        assert target.exists(), name
        headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE) if anchor else [""]
        assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings], anchor


def test_every_public_name_is_in_the_manual():
    text = (ROOT / "docs" / "python-api.md").read_text("utf-8")
    assert [name for name in auditor.__all__ if not name.startswith("_") and name not in text] == []
