"""Finds spaCy's English pipeline, and fetches it where it is missing. `python -m auditor.claims.pipeline` does both."""

import json
import shutil
import subprocess
import sys
import tempfile
from importlib.util import find_spec
from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_path

from auditor.errors import ModelError

DEFAULT = "en_core_web_md"
VERSION = "3.8.0"
_OFFICIAL = ("en_core_web_sm", "en_core_web_md", "en_core_web_lg")
_TIMEOUT = 900


def home() -> Path:
    return user_cache_path("caption-auditor") / "spacy"


def locate(pipeline: str | None = None) -> Path | None:
    """The folder of a pipeline that is already here: the user's own, an installed one, or one that we fetched."""
    name = pipeline or DEFAULT
    if pipeline and Path(pipeline).expanduser().is_dir():
        return _data_folder(Path(pipeline).expanduser())
    spec = find_spec(name) if name.isidentifier() else None
    installed = _data_folder(Path(spec.origin).parent) if spec and spec.origin else None
    return installed or (_data_folder(home() / f"{name}-{VERSION}") if name in _OFFICIAL else None)


def fetch(pipeline: str | None = None, offline: bool = False) -> Path:
    """The folder of a pipeline, which is downloaded first if need be."""
    name = pipeline or DEFAULT
    if found := locate(pipeline):
        return found
    if name not in _OFFICIAL:
        raise ModelError(f"{name!r} is neither an installed spaCy pipeline nor a folder that holds one.")
    if offline:
        raise ModelError(f"The spaCy pipeline {name} is not here yet. Run `auditor models fetch` while online.")
    try:
        home().mkdir(parents=True, exist_ok=True)
        with FileLock(home() / f"{name}.lock"):
            return locate(pipeline) or _download(name)
    except OSError as error:
        raise ModelError(f"The spaCy pipeline {name} cannot be stored in {home()}: {error}") from error


def identity(folder: Path) -> str:
    """A pipeline's name and version, as its own files give them."""
    try:
        meta = json.loads((folder / "meta.json").read_text(encoding="utf-8"))
        return f"{meta['lang']}_{meta['name']}-{meta['version']}"
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise ModelError(f"The spaCy pipeline in {folder} has no readable meta.json.") from error


def _data_folder(folder: Path) -> Path | None:
    """A packaged pipeline keeps its data one level down."""
    return next(
        (path.parent for path in (folder / "config.cfg", *sorted(folder.glob("*/config.cfg"))) if path.is_file()), None
    )


def _download(name: str) -> Path:
    """Unpacks beside the final place and then renames, so that no one sees half a pipeline."""
    failures = []
    for source, command in _commands(name):
        with tempfile.TemporaryDirectory(dir=home(), prefix="partial-") as scratch:
            prefix = Path(scratch) / "prefix"
            failure = _run([*command, str(prefix)])
            unpacked = next(prefix.glob(f"**/{name}/{name}-*/config.cfg"), None)
            if failure is None and unpacked:
                target = home() / f"{name}-{VERSION}"
                shutil.rmtree(target, ignore_errors=True)
                return unpacked.parent.rename(target)
        failures.append(f"{source}: {failure or 'it gave no pipeline'}")
    raise ModelError(
        f"The spaCy pipeline {name} could not be fetched ({'; '.join(failures)}). "
        f"Install it with `python -m spacy download {name}`, or set `parser` to a folder that holds it."
    )


def _commands(name: str) -> list[tuple[str, list[str]]]:
    """Each command takes the folder to fill as its last argument."""
    package = f"spacy-model-{name}={VERSION}"
    conda = ["create", "--yes", "--quiet", "--no-deps", "--override-channels", "--channel", "conda-forge", package]
    tools = [(tool, path) for tool in ("micromamba", "mamba", "conda") if (path := shutil.which(tool))]
    spacy = [sys.executable, "-m", "spacy", "download", f"{name}-{VERSION}", "--direct", "--no-deps", "--target"]
    return [*((tool, [path, *conda, "--prefix"]) for tool, path in tools[:1]), ("spaCy's download", spacy)]


def _run(command: list[str]) -> str | None:
    """Runs a command, and returns why it failed."""
    try:
        done = subprocess.run(
            command, capture_output=True, text=True, errors="replace", timeout=_TIMEOUT, stdin=subprocess.DEVNULL
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        return str(error)
    lines = (done.stderr or done.stdout).strip().splitlines()
    return None if done.returncode == 0 else lines[-1][:200] if lines else f"exit code {done.returncode}"


if __name__ == "__main__":
    try:
        print(fetch(sys.argv[1] if len(sys.argv) > 1 else None))
    except ModelError as problem:
        sys.exit(f"Error: {problem}")
