"""write_ggml_model.py FILE: openai/whisper-tiny in whisper.cpp's format."""

import json
import re
import struct
import sys
from pathlib import Path

import numpy as np
from huggingface_hub import hf_hub_download
from safetensors.numpy import load_file
from transformers import WhisperFeatureExtractor

NAME = "openai/whisper-tiny"
SIZES = (
    "vocab_size max_source_positions d_model encoder_attention_heads encoder_layers "
    "max_target_positions d_model decoder_attention_heads decoder_layers num_mel_bins"
)
# From Hugging Face's names to OpenAI's, in this order.
RENAMED = {
    r"^model\.": "",
    r"\.layers\.": ".blocks.",
    "_attn_layer_norm": "_attn_ln",
    "self_attn": "attn",
    "encoder_attn": "cross_attn",
    "final_layer_norm": "mlp_ln",
    "encoder.layer_norm": "encoder.ln_post",
    "decoder.layer_norm": "decoder.ln",
    "embed_positions.weight": "positional_embedding",
    "embed_tokens": "token_embedding",
    "q_proj": "query",
    "k_proj": "key",
    "v_proj": "value",
    "out_proj": "out",
    "fc1": "mlp.0",
    "fc2": "mlp.2",
}


def integers(*values):
    return struct.pack(f"<{len(values)}i", *values)


def read_json(name):
    return json.loads(Path(hf_hub_download(NAME, name)).read_bytes())


def tokens():
    """A vocabulary spells each byte that is not printable as a character from U+0100 on."""
    hidden = [byte for byte in range(256) if byte == 32 or not chr(byte).isprintable()]
    spelled = {256 + index: byte for index, byte in enumerate(hidden)}
    vocabulary = read_json("vocab.json")
    return [
        word.translate(spelled).encode("latin-1") for word in sorted(vocabulary, key=vocabulary.get)
    ]


def parts():
    config = read_json("config.json")
    yield b"lmgg" + integers(*(config[size] for size in SIZES.split()), 1)
    filters = WhisperFeatureExtractor.from_pretrained(NAME).mel_filters.T
    yield integers(*filters.shape) + filters.astype("<f4").tobytes()
    words = tokens()
    yield integers(len(words)) + b"".join(integers(len(word)) + word for word in words)
    for name, weights in load_file(hf_hub_download(NAME, "model.safetensors")).items():
        for old, new in RENAMED.items():
            name = re.sub(old, new, name)
        is_half = weights.ndim > 1 and "positional" not in name
        shape = (len(weights), 1) if re.search(r"conv\d.bias", name) else weights.shape
        yield integers(len(shape), len(name), is_half, *reversed(shape)) + name.encode()
        yield np.asarray(weights, "<f2" if is_half else "<f4").tobytes()


Path(sys.argv[1]).write_bytes(b"".join(parts()))
