import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from auditor.claims import Parser, pipeline
from auditor.errors import ModelError

ABSENT = "en_core_web_lg"
UNPACK = """import pathlib, sys
with open(sys.argv[1], "a") as calls:
    calls.write("called\\n")
folder = pathlib.Path(sys.argv[-1], "lib", "en_core_web_lg", "en_core_web_lg-3.8.0")
folder.mkdir(parents=True)
(folder / "config.cfg").touch()
"""
FAIL = [sys.executable, "-c", "import sys; sys.exit('no network')"]


@pytest.fixture
def home(tmp_path, monkeypatch):
    monkeypatch.setattr(pipeline, "home", lambda: tmp_path / "home")
    if pipeline.locate(ABSENT):
        pytest.skip(f"{ABSENT} is installed")
    return tmp_path / "home"


def test_a_named_folder_is_used_as_it_is():
    folder = pipeline.fetch()
    assert Parser(str(folder), offline=True).signature() == Parser().signature()
    assert Parser().signature().startswith(f"{pipeline.DEFAULT}-3.8")


def test_an_installed_pipeline_is_found_without_importing_it(home, tmp_path, monkeypatch):
    data = tmp_path / "my_pipeline" / "my_pipeline-1.0"
    data.mkdir(parents=True)
    (data.parent / "__init__.py").write_text("raise SystemExit")
    (data / "config.cfg").touch()
    monkeypatch.syspath_prepend(tmp_path)
    assert pipeline.fetch("my_pipeline", offline=True) == data


def test_offline_names_the_command_that_fetches(home):
    with pytest.raises(ModelError, match="auditor models fetch"):
        Parser(ABSENT, offline=True).parse(["A dog."])


def test_an_unknown_name_is_not_downloaded(home):
    with pytest.raises(ModelError, match="neither an installed spaCy pipeline nor a folder"):
        pipeline.fetch("no/such/pipeline")


def test_a_broken_folder_is_a_clear_error(tmp_path):
    (tmp_path / "config.cfg").write_text("broken")
    with pytest.raises(ModelError, match="not a usable English spaCy pipeline"):
        Parser(str(tmp_path)).parse(["A dog."])


def test_two_fetchers_download_once_from_the_first_source_that_works(home, tmp_path, monkeypatch):
    calls = tmp_path / "calls"
    sources = [("first", FAIL), ("second", [sys.executable, "-c", UNPACK, str(calls)])]
    monkeypatch.setattr(pipeline, "_commands", lambda name: sources)
    with ThreadPoolExecutor(2) as pool:
        folders = list(pool.map(pipeline.fetch, [ABSENT, ABSENT]))
    assert folders == [home / f"{ABSENT}-3.8.0"] * 2
    assert calls.read_text() == "called\n"
    assert [path for path in home.iterdir() if path.is_dir()] == folders[:1]


def test_a_failed_fetch_says_why_and_leaves_nothing(home, monkeypatch):
    monkeypatch.setattr(pipeline, "_commands", lambda name: [("first", FAIL)])
    with pytest.raises(ModelError, match=r"first: no network.*spacy download"):
        pipeline.fetch(ABSENT)
    assert not [path for path in home.iterdir() if path.is_dir()]


def test_the_signature_imports_no_spacy():
    code = "import sys; from auditor.claims import Parser; Parser().signature(); sys.exit('spacy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_the_module_prints_the_folder():
    done = subprocess.run([sys.executable, "-m", "auditor.claims.pipeline"], capture_output=True, text=True)
    assert (done.stdout.strip(), done.stderr) == (str(pipeline.fetch()), "")
