"""A real language model gives a text the same bits, whatever is computed beside it."""

import subprocess
import sys

import pytest

import samebits as sb
from probe import ROOT

pytestmark = pytest.mark.slow

NAME = "HuggingFaceTB/SmolLM2-135M-Instruct"


@pytest.fixture(scope="module")
def folder():
    pytest.importorskip("torch")
    pytest.importorskip("transformers")
    from huggingface_hub import snapshot_download

    try:
        return snapshot_download(NAME, allow_patterns=["*.json", "*.txt", "model.safetensors"])
    except OSError as error:
        pytest.skip(f"{NAME} cannot be downloaded: {error}")


def load(folder, dtype, layers=None):
    from transformers import AutoModelForCausalLM

    model = AutoModelForCausalLM.from_pretrained(folder, dtype=dtype).requires_grad_(False)
    model.model.layers = model.model.layers[:layers]
    return model


def states(model, tokens, left=0, right=0, others=0):
    """The last layer's output for the tokens, which are the first row of a padded batch."""
    import torch

    own = slice(left, left + len(tokens))
    batch = torch.randint(1000, (1 + others, own.stop + right))
    mask = torch.ones_like(batch)
    batch[0, own], mask[0, :left], mask[0, own.stop :] = tokens, 0, 0
    places = (mask.cumsum(1) - 1).clamp(min=0)
    output = model.model(batch, attention_mask=mask, position_ids=places, use_cache=False)
    return sb.fingerprint(output.last_hidden_state[0, own])


@pytest.mark.parametrize("matmul", ["exact", "fixed"])
def test_bits_do_not_depend_on_the_batch_the_padding_or_the_cache(folder, matmul):
    import torch
    from transformers import AutoTokenizer

    model = load(folder, "bfloat16")
    tokens = AutoTokenizer.from_pretrained(folder)("Paris is the capital of", return_tensors="pt")
    tokens = tokens.input_ids[0]
    with sb.torch.reproducible(matmul=matmul):
        assert states(model, tokens, left=3, right=2, others=2) == states(model, tokens)
        options = {"output_logits": True, "return_dict_in_generate": True, "do_sample": False}
        decoded = model.generate(tokens[None], max_new_tokens=3, **options)
        at_once = model(decoded.sequences[:, :-1]).logits[0, -3:]
        assert torch.equal(torch.cat(decoded.logits), at_once.float())


@pytest.mark.parametrize("matmul", ["exact", "fixed"])
def test_only_the_fixed_method_minds_left_padding_past_256_tokens(folder, matmul):
    import torch

    model, tokens = load(folder, "float32", layers=1), torch.arange(100, 300)
    with sb.torch.reproducible(matmul=matmul):
        alone = states(model, tokens)
        assert states(model, tokens, right=100) == alone
        assert states(model, tokens, left=56) == alone
        assert (states(model, tokens, left=100) == alone) == (matmul == "exact")


def test_the_example(folder):
    command = [sys.executable, "-m", "samebits", "run", ROOT / "examples" / "batch_invariance.py"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, "same bits alone and in a batch: True\n"), done
