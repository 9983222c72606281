"""CLIP through open_clip: global vectors for CLIPScore, and patches and tokens for MSD."""

from collections.abc import Sequence
from dataclasses import dataclass

import open_clip
import torch
from PIL import Image
from torch import Tensor
from torch.nn.functional import normalize

from auditor.models.clip_weights import Checkpoint
from auditor.models.device import Device
from auditor.models.hub import loading

_TEXTS_AT_ONCE = {"cpu": 32}
_WIDEST = 9


@dataclass(frozen=True)
class Texts:
    """Encoded texts, in the order given. All vectors are unit float32."""

    vectors: Tensor
    tokens: list[Tensor]
    """For each text, [L, D] without the start and end tokens. Empty unless asked for."""


class Clip:
    """A loaded CLIP. One with a ViT and CLIP's own text tower also gives local vectors."""

    def __init__(self, checkpoint: Checkpoint, device: Device) -> None:
        self._device = device
        weights = None if checkpoint.name.startswith("local-dir:") else str(checkpoint.path)
        with loading(f"the CLIP {checkpoint.name} from {checkpoint.path}"):
            model, self._transform = open_clip.create_model_from_pretrained(
                checkpoint.name, weights, **checkpoint.preprocessing
            )
            self._tokenizer = open_clip.get_tokenizer(checkpoint.name)
        self._model = model.eval().to(device.torch_device)
        self._causal = (
            type(model) is open_clip.CLIP
            and isinstance(self._tokenizer, open_clip.SimpleTokenizer)
            and model.attn_mask is not None
            and model.text_pool_type == "argmax"
            and isinstance(model.text_projection, Tensor)
        )
        plain_vit = isinstance(model.visual, open_clip.transformer.VisionTransformer) and model.visual.attn_pool is None
        self.has_local_vectors: bool = self._causal and plain_vit

    def cuts(self, text: str) -> bool:
        """Whether the model reads less than the whole text."""
        limit = self._tokenizer.context_length
        return not torch.equal(self._tokenizer([text], limit + 1)[0, :limit], self._tokenizer([text], limit)[0])

    @torch.inference_mode()
    def encode_images(self, images: Sequence[Image.Image]) -> tuple[Tensor, Tensor]:
        """Global vectors [B, D] and patches [B, N, D], where N is 0 for a model without local vectors."""
        pixels = self._device.send(torch.stack([self._transform(self._trimmed(image)) for image in images]))
        with self._autocast():
            if not self.has_local_vectors:
                vectors = _unit(self._model.encode_image(pixels))
                return vectors, vectors[:, None][:, :0]
            found = self._model.visual.forward_intermediates(pixels, indices=1, output_fmt="NLC")
            return _unit(found["image_features"]), _unit(found["image_intermediates"][0] @ self._model.visual.proj)

    @torch.inference_mode()
    def encode_texts(self, texts: Sequence[str], tokens: bool = False) -> Texts:
        """Encode each distinct text once, in batches of like length."""
        distinct = list(dict.fromkeys(texts))
        ids = self._tokenizer(distinct)
        # Padding is 0, which is also a real token, so a text ends at its last token that is not 0.
        ends = ((ids != 0) * torch.arange(ids.shape[1])).amax(1)
        vectors, states = {}, {}
        for rows in ends.argsort(stable=True).split(_TEXTS_AT_ONCE.get(self._device.torch_device.type, 1024)):
            with self._autocast():
                pooled, local = self._encode(ids[rows], ends[rows], tokens)
            for place, (row, end) in enumerate(zip(rows.tolist(), ends[rows].tolist(), strict=True)):
                vectors[distinct[row]] = pooled[place]
                if local is not None:
                    states[distinct[row]] = local[place, 1:end]
        return Texts(torch.stack([vectors[text] for text in texts]), [states[text] for text in texts if tokens])

    def _encode(self, ids: Tensor, ends: Tensor, tokens: bool) -> tuple[Tensor, Tensor | None]:
        model = self._model
        if not self._causal:
            return _unit(model.encode_text(self._device.send(ids))), None
        # Attention is causal, so the padding after the longest text changes nothing.
        width = int(ends.max()) + 1
        states = model.token_embedding(self._device.send(ids[:, :width])) + model.positional_embedding[:width]
        states = model.ln_final(model.transformer(states, attn_mask=model.attn_mask[:width, :width]))
        pooled = states[torch.arange(len(ids), device=states.device), self._device.send(ends)]
        return _unit(pooled @ model.text_projection), _unit(states @ model.text_projection) if tokens else None

    def _trimmed(self, image: Image.Image) -> Image.Image:
        """A strip loses its far ends to the centre crop anyway, and resizing it whole could take gigabytes."""
        width, height = image.size
        if self._model.visual.preprocess_cfg["resize_mode"] != "shortest":
            return image
        left, top = max(width - _WIDEST * height, 0) // 2, max(height - _WIDEST * width, 0) // 2
        return image.crop((left, top, width - left, height - top)) if left or top else image

    def _autocast(self) -> torch.autocast:
        lower = self._device.dtype != torch.float32
        return torch.autocast(self._device.torch_device.type if lower else "cpu", torch.bfloat16, enabled=lower)


def _unit(vectors: Tensor) -> Tensor:
    return normalize(vectors.float(), dim=-1)
