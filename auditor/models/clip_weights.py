"""Finds a CLIP's weights. The default ones are often out of reach, so they are looked for without torch."""

import hashlib
import os
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from auditor.errors import ModelError

OPENAI = ("ViT-B-32-quickgelu", "openai")
"""The model that CLIPScore is defined on."""
_OPENAI_FILE = ("timm/vit_base_patch32_clip_224.openai", "open_clip_model.safetensors")
_HUB_NAMES = ("open_clip_model.safetensors", "open_clip_pytorch_model.safetensors", "open_clip_pytorch_model.bin")
_PREPROCESSING = ("mean", "std", "interpolation", "resize_mode")
_PATIENCE_SECONDS = 5


@dataclass(frozen=True)
class Checkpoint:
    """Weights on this disk, with what open_clip needs to build their model."""

    name: str
    path: Path
    preprocessing: dict[str, Any] = field(default_factory=dict)

    def digest(self) -> str:
        """The SHA-256 of the weights, which the hub's cache has as the file's name."""
        if re.fullmatch(r"[0-9a-f]{64}", blob := self.path.resolve().name):
            return blob
        with self.path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()


def locate(name: str, weights: str, offline: bool) -> Checkpoint:
    """The checkpoint for an open_clip name and a tag or file, fetched if need be. Raises ModelError."""
    if (name, weights) == OPENAI:
        return Checkpoint(name, _hub_file(*_OPENAI_FILE, offline))
    if name.startswith("hf-hub:"):
        repository = name.removeprefix("hf-hub:")
        config = _hub_file(repository, "open_clip_config.json", offline)
        return Checkpoint(f"local-dir:{config.parent}", _hub_weights(repository, _HUB_NAMES, offline))
    if name.startswith("local-dir:"):
        return Checkpoint(name, _weights_in(Path(name.removeprefix("local-dir:"))))
    if Path(weights).is_file():
        return Checkpoint(name, Path(weights))
    return _tagged(name, weights, offline)


def _weights_in(folder: Path) -> Path:
    for file in _HUB_NAMES:
        if (folder / file).is_file():
            return folder / file
    raise ModelError(f"{folder} holds no CLIP weights. Expected one of: {', '.join(_HUB_NAMES)}.")


def _tagged(name: str, tag: str, offline: bool) -> Checkpoint:
    import open_clip

    if not (config := open_clip.get_pretrained_cfg(name, tag)):
        tags = ", ".join(open_clip.list_pretrained_tags_by_model(name)) or "none, so check the model's name"
        raise ModelError(f"The CLIP weights {tag!r} are neither a file nor a tag of {name}. Its tags: {tags}.")
    # open_clip only warns of this, and then runs the wrong activation.
    if config.get("quick_gelu", False) != open_clip.get_model_config(name).get("quick_gelu", False):
        right = name.removesuffix("-quickgelu") if name.endswith("-quickgelu") else f"{name}-quickgelu"
        raise ModelError(f"The CLIP weights {tag!r} were trained with another activation than {name}'s. Use {right}.")
    if not config.get("hf_hub"):
        raise ModelError(f"The CLIP weights {tag!r} are not on the hub. Fetch {config.get('url')} and name the file.")
    repository, file = os.path.split(config["hf_hub"])
    preprocessing = {f"image_{key}": config[key] for key in _PREPROCESSING if key in config}
    return Checkpoint(name, _hub_weights(repository, (file,) if file else _HUB_NAMES, offline), preprocessing)


def _hub_weights(repository: str, files: tuple[str, ...], offline: bool) -> Path:
    for file in files[:-1]:
        try:
            return _hub_file(repository, file, offline)
        except ModelError:
            continue
    return _hub_file(repository, files[-1], offline)


def _hub_file(repository: str, file: str, offline: bool) -> Path:
    import huggingface_hub as hub

    try:
        if isinstance(cached := hub.try_to_load_from_cache(repository, file), str):
            return Path(cached)
        if not offline:
            # A download retries for a long time where there is no network, so ask once first.
            hub.get_hf_file_metadata(hub.hf_hub_url(repository, file), timeout=_PATIENCE_SECONDS)
            return Path(hub.hf_hub_download(repository, file))
    except Exception as error:
        raise ModelError(f"CLIP's weights could not be fetched from {repository} ({type(error).__name__}).") from error
    raise ModelError(f"CLIP's weights ({repository}) are not on this machine. Fetch them with `auditor models fetch`.")
