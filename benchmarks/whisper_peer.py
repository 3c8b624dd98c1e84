"""faster-whisper with its defaults and word times, on one core. It needs an environment of its own.

`python whisper_peer.py WEIGHTS MODEL COMPUTE_TYPE [WAV ...]` prints each file's text as a line of JSON. If the
folder MODEL is missing, it is made from OpenAI's WEIGHTS in float16, as faster-whisper's own downloads are.
"""

import json
import sys
from pathlib import Path
from typing import Any

import numpy as np


def main(weights: str, model: str, compute_type: str, *files: str) -> None:
    from faster_whisper import WhisperModel

    if not Path(model).exists():
        convert(Path(weights), Path(model))
    whisper = WhisperModel(model, device="cpu", compute_type=compute_type, cpu_threads=1)
    for file in files:
        segments, _ = whisper.transcribe(file, word_timestamps=True)
        print(json.dumps("".join(segment.text for segment in segments)), flush=True)


def convert(source: Path, target: Path) -> None:
    from ctranslate2.specs import WhisperSpec
    from safetensors import safe_open
    from tokenizers import Tokenizer

    config, generation = (
        json.loads((source / f"{name}config.json").read_bytes()) for name in ("", "generation_")
    )
    sizes = ("encoder_layers", "encoder_attention_heads", "decoder_layers", "decoder_attention_heads")
    spec = WhisperSpec(*(config[size] for size in sizes))
    with safe_open(source / "model.safetensors", "np") as file:
        _Weights(file).fill(spec)
    spec.config.suppress_ids = generation["suppress_tokens"]
    spec.config.suppress_ids_begin = generation["begin_suppress_tokens"]
    spec.config.alignment_heads = generation["alignment_heads"]
    spec.config.lang_ids = sorted(generation["lang_to_id"].values())
    tokenizer = Tokenizer.from_file(str(source / "tokenizer.json"))
    spec.register_vocabulary([tokenizer.id_to_token(index) for index in range(config["vocab_size"])])
    spec.register_file(str(source / "tokenizer.json"))
    spec.validate()
    spec.optimize("float16")
    target.mkdir(parents=True)
    spec.save(str(target))


class _Weights:
    """Copies tensors, by Hugging Face's names, into the layers of a specification."""

    def __init__(self, file: Any) -> None:
        self._file = file

    def fill(self, spec: Any) -> None:
        self._linear(spec.encoder.conv1, "encoder.conv1")
        self._linear(spec.encoder.conv2, "encoder.conv2")
        self._stack(spec.encoder, "encoder")
        self._stack(spec.decoder, "decoder")
        embeddings = self._tensor("decoder.embed_tokens.weight")
        spec.decoder.embeddings.weight = spec.decoder.projection.weight = embeddings

    def _stack(self, stack: Any, name: str) -> None:
        stack.position_encodings.encodings = self._tensor(f"{name}.embed_positions.weight")
        self._norm(stack.layer_norm, f"{name}.layer_norm")
        for index, layer in enumerate(stack.layer):
            prefix = f"{name}.layers.{index}"
            self._attention(layer.self_attention, f"{prefix}.self_attn", fused=["qkv"])
            if name == "decoder":
                self._attention(layer.attention, f"{prefix}.encoder_attn", fused=["q", "kv"])
            self._linear(layer.ffn.linear_0, f"{prefix}.fc1")
            self._linear(layer.ffn.linear_1, f"{prefix}.fc2")
            self._norm(layer.ffn.layer_norm, f"{prefix}.final_layer_norm")

    def _attention(self, attention: Any, name: str, *, fused: list[str]) -> None:
        for linear, parts in zip(attention.linear, [*fused, ["out"]], strict=True):
            self._linear(linear, *(f"{name}.{part}_proj" for part in parts))
        self._norm(attention.layer_norm, f"{name}_layer_norm")

    def _linear(self, linear: Any, *names: str) -> None:
        """Several projections of one input are stacked. That of the keys has no bias."""
        weights = [self._tensor(f"{name}.weight") for name in names]
        biases = [
            np.zeros(len(weight), weight.dtype) if name.endswith("k_proj") else self._tensor(f"{name}.bias")
            for name, weight in zip(names, weights, strict=True)
        ]
        linear.weight, linear.bias = np.concatenate(weights), np.concatenate(biases)

    def _norm(self, norm: Any, name: str) -> None:
        norm.gamma, norm.beta = self._tensor(f"{name}.weight"), self._tensor(f"{name}.bias")

    def _tensor(self, name: str) -> Any:
        return self._file.get_tensor(f"model.{name}")


if __name__ == "__main__":
    main(*sys.argv[1:])
