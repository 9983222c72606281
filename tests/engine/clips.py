"""Small CLIPs with seeded random weights, saved as a user's would be."""

import json

import open_clip
import torch
from safetensors.torch import save_file

from auditor.config import Settings

VIT = {"image_size": 224, "layers": 2, "width": 64, "patch_size": 32}
RESNET = {"image_size": 224, "layers": [1, 1, 1, 1], "width": 8}


def random_clip(folder, vision=VIT, seed=0):
    """Writes the model into the folder. Returns it, with settings that name it."""
    text = {"context_length": 77, "vocab_size": 49408, "width": 32, "heads": 2, "layers": 2}
    config = {"embed_dim": 32, "quick_gelu": True, "vision_cfg": vision, "text_cfg": text}
    torch.manual_seed(seed)
    model = open_clip.CLIP(**config).eval()
    if vision is VIT:
        # Both towers lean one way, as trained ones do: otherwise half of all scores would be clipped to 0.
        lean = torch.randn(32)
        model.ln_final.bias.data = torch.linalg.pinv(model.text_projection.data.T, rtol=0.1) @ lean
        model.visual.ln_post.bias.data = torch.linalg.pinv(model.visual.proj.data.T) @ lean
    save_file({name: t.contiguous() for name, t in model.state_dict().items()}, folder / "open_clip_model.safetensors")
    (folder / "open_clip_config.json").write_text(json.dumps({"model_cfg": config}))
    return model, Settings(clip=f"local-dir:{folder}", offline=True)
