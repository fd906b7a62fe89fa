"""Whisper's feature extractor and model, on a made-up sound. It prints a hash of their results.

Its arguments are the model, and the seconds that it hears at once. Fewer than its own 30 save time.
"""

import hashlib
import sys

import numpy as np
import torch
import transformers

SAMPLES_PER_SECOND, POSITIONS_PER_SECOND = 16000, 50


def main(name, seconds):
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    extractor = transformers.WhisperFeatureExtractor.from_pretrained(name, chunk_length=seconds)
    model = transformers.WhisperForConditionalGeneration.from_pretrained(name)
    positions = model.config.max_source_positions = seconds * POSITIONS_PER_SECOND
    encoder = model.model.encoder
    encoder.embed_positions = torch.nn.Embedding.from_pretrained(
        encoder.embed_positions.weight[:positions]
    )

    t = np.arange(SAMPLES_PER_SECOND) / SAMPLES_PER_SECOND
    sound = np.sin(900 * t * (1 + t)) + np.random.default_rng(0).normal(0, 0.1, len(t))
    features = extractor(sound, sampling_rate=SAMPLES_PER_SECOND, return_tensors="pt")
    output = model.generate(
        **features,
        language="en",
        max_new_tokens=2,
        return_dict_in_generate=True,
        output_logits=True,
    )
    results = features.input_features, output.sequences, *output.logits
    print(hashlib.sha256(b"".join(x.numpy().tobytes() for x in results)).hexdigest())


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]))
