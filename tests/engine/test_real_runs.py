"""Whole runs on the real models, in processes of their own. The shared cache spares all but the first the models."""

import json
import random
import signal
import subprocess
import sys

import pytest

from auditor import audit, load_run
from auditor.store import RunFolder
from tests.engine.scripted import assert_same_run

CAPTIONS = [
    ("chelsea.png", "A cat."),
    ("chelsea.png", "A cat and a bus."),
    ("coffee.png", "A cup on a table."),
    ("chelsea.png", "A horse."),
    ("coffee.png", "A giraffe."),
]
OPTIONS = {"metrics": "claims,chair,msd", "probe_captions": 0}
FLAGS = ["--metrics", "claims,chair,msd", "--probe-captions", "0"]

# The command, saving each image's rows at once, and signalled just before it renames its Nth file into the folder.
# With the signal SIGXFSZ, the system refuses every write from then on, as it does when the disk is full.
SIGNALLED = """
import os, resource, signal, sys
from auditor.cli import main
from auditor.engine import running

running.SAVE_SECONDS, running.batch_size = 0, lambda *_: 1
number, left = map(int, sys.argv[1:3])
del sys.argv[1:3]

def watch(event, arguments):
    global left
    if event == "os.rename" and ".auditor-partial" in str(arguments[0]) and (left := left - 1) == 0:
        if number == signal.SIGXFSZ:
            resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))
        os.kill(os.getpid(), number)

sys.addaudithook(watch)
main()
"""
WRITES = 12  # The manifest twice, four parts, three tables and three files of the report.


@pytest.fixture(scope="module")
def file(tmp_path_factory, photos):
    path = tmp_path_factory.mktemp("real") / "outputs.jsonl"
    path.write_text(
        "".join(json.dumps({"image": str(photos / name), "caption": text}) + "\n" for name, text in CAPTIONS)
    )
    return path


@pytest.fixture(scope="module")
def whole(file):
    return audit(file, out=file.parent / "whole", **OPTIONS)


def command(file, out, number=0, at=0, **options):
    arguments = [sys.executable, "-B", "-c", SIGNALLED, int(number), at, "run", file, "--out", out, *FLAGS]
    return subprocess.run(list(map(str, arguments)), capture_output=True, text=True, **options)


def test_planted_objects_are_flagged_and_true_captions_are_not(whole):
    assert list(whole.captions["verdict"] == "flagged") == [False, True, False, True, True]
    assert list(whole.claims.query("verdict == 'unsupported'")["subject"]) == ["bus", "horse", "giraffe"]
    assert whole.captions["msd_soft"].notna().all()


@pytest.mark.parametrize(
    ("number", "at"),
    list(
        zip(
            [signal.SIGKILL] * 3 + [signal.SIGTERM, signal.SIGINT],
            random.Random(6).sample(range(2, WRITES + 1), 5),
            strict=True,
        )
    ),
)
def test_a_killed_run_resumes_to_the_unbroken_result(file, whole, tmp_path, number, at):
    # A process started in the background inherits an ignored SIGINT.
    killed = command(file, tmp_path, number, at, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
    assert killed.returncode == (-number if number == signal.SIGKILL else 130)
    assert "Traceback" not in killed.stderr
    assert not RunFolder(tmp_path).manifest.finished
    assert_same_run(audit(file, out=tmp_path, **OPTIONS), whole)
    assert not list(tmp_path.glob(".auditor-part*"))


def test_a_write_that_the_system_refuses_ends_with_3_and_resumes(file, whole, tmp_path):
    full = command(file, tmp_path, signal.SIGXFSZ, 3)
    assert full.returncode == 3
    assert "Cannot write" in full.stderr
    assert "Traceback" not in full.stderr
    assert command(file, tmp_path).returncode == 0
    assert_same_run(load_run(tmp_path), whole)


def test_annotations_replace_the_verdicts_as_the_truth_of_chair(file, whole, tmp_path):
    instances = {
        "images": [{"id": 1, "file_name": "chelsea.png"}, {"id": 2, "file_name": "coffee.png"}],
        "categories": [{"id": 1, "name": "cat"}, {"id": 2, "name": "bus"}, {"id": 3, "name": "giraffe"}],
        "annotations": [{"image_id": image, "category_id": kind} for image, kind in ((1, 1), (1, 2), (2, 3))],
    }
    (tmp_path / "instances.json").write_text(json.dumps(instances))
    run = audit(file, out=tmp_path / "run", instances=tmp_path / "instances.json", **OPTIONS)
    rows = [0, 1, 3, 4]
    assert list(whole.captions["chair_absent"][rows]) == [0, 1, 1, 1]
    assert list(run.captions["chair_absent"][rows]) == [0, 0, 1, 0]
    assert (run.summary["chair_truth"], list(run.captions["chair_present"])) == ("annotations", [2, 2, 1, 2, 1])


def test_reference_metrics_alone_need_no_image_and_no_torch(tmp_path):
    rows = [
        {"image": f"{n}.jpg", "caption": text, "truth": ["a dog runs fast"]}
        for n, text in enumerate(["a dog runs fast", "one cat"])
    ]
    (tmp_path / "outputs.jsonl").write_text("\n".join(map(json.dumps, rows)))
    code = (
        "import auditor, sys; auditor.audit('outputs.jsonl', references='truth', metrics='bleu,rouge_l');"
        "print({'torch', 'spacy'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, text=True) == "set()\n"
    run = load_run(tmp_path / "reports/outputs")
    assert list(run.captions["rouge_l"]) == pytest.approx([1, 0])
    assert run.captions["verdict"].isna().all()
    assert "hallucination_rate" not in run.summary["metrics"]
