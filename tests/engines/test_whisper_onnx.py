"""whisper-tiny from 44.1 kHz samples to text, with the front end inside its ONNX graph."""

import os
from pathlib import Path

import numpy as np
import torch
from transformers import WhisperForConditionalGeneration, WhisperProcessor

import hopsize as hs
from hopsize.torch import Features
from onnx_support import session

NAME = "openai/whisper-tiny"
SPEECH = Path(os.environ.get("HOPSIZE_SPEECH_DATA", "/usr/share/pocketsphinx/test/data/librivox"))
PROMPT = ["<|startoftranscript|>", "<|en|>", "<|transcribe|>", "<|notimestamps|>"]


class Encoder(torch.nn.Module):
    def __init__(self, model):
        super().__init__()
        self.features = Features("whisper-80", sr=44100, pad_to=480_000)
        self.encoder = model.model.encoder

    def forward(self, samples):
        return self.encoder(self.features(samples)).last_hidden_state


class Decoder(torch.nn.Module):
    def __init__(self, model):
        super().__init__()
        self.model = model

    def forward(self, tokens, heard):
        hidden = self.model.model.decoder(tokens, encoder_hidden_states=heard, use_cache=False)[0]
        return self.model.proj_out(hidden[:, -1]).argmax(-1)


def exported(module, example, shapes):
    return torch.onnx.export(
        module.eval(), example, dynamic_shapes=shapes, verbose=False
    ).model_proto


def test_samples_become_the_text_that_transformers_gives():
    model = WhisperForConditionalGeneration.from_pretrained(NAME, attn_implementation="eager")
    processor, path = WhisperProcessor.from_pretrained(NAME), min(SPEECH.glob("*.wav"))
    tokens = processor.tokenizer.convert_tokens_to_ids(PROMPT)
    encoder = exported(Encoder(model), (torch.zeros(2, 9000),), [{0: "batch", 1: "samples"}])
    assert [node.op_type for node in encoder.graph.node if node.domain == "hopsize"] == ["Features"]
    (heard,) = session(encoder).run(None, {"samples": hs.load(path, sr=44100)[0][None]})

    example = torch.tensor([tokens]), torch.from_numpy(heard)
    decoder = session(exported(Decoder(model), example, [{1: torch.export.Dim.AUTO}, None]))
    while tokens[-1] != processor.tokenizer.eos_token_id and len(tokens) < 100:
        tokens.append(decoder.run(None, {"tokens": np.int64([tokens]), "heard": heard})[0].item())
    text = processor.decode(tokens, skip_special_tokens=True)

    theirs = processor(hs.load(path, sr=16000)[0], sampling_rate=16000, return_tensors="pt")
    expected = model.generate(theirs.input_features, language="en", task="transcribe")
    assert text == processor.decode(expected[0], skip_special_tokens=True)
    assert "had then leisure to consider" in text
