"""Runs the samples of PyTorch's OpInfo database under the mode, forward and backward.

For each entry and dtype, it prints a verdict and a hash of the results, as JSON. It is a script
because importing PyTorch's test tools changes global settings.
"""

import argparse
import contextlib
import hashlib
import itertools
import json
import warnings

import torch
from torch.testing._internal.common_methods_invocations import op_db
from torch.utils._pytree import tree_leaves, tree_map_only

import samebits as sb
from samebits._program.watch import UncoveredError

SAMPLES_MADE = 200  # of which some are taken, evenly
TOLERANCES = {torch.float64: 1e-9, torch.float32: 2e-4}

# Only the dtypes and shapes of these can agree with PyTorch's. The last two have dropout.
RANDOM = """
    bernoulli cauchy dropout exponential geometric log_normal multinomial normal rand uniform rrelu
    fractional scaled_dot_product_attention multi_head_attention_forward
"""
UNSET = "empty resize"
# Among equal values, PyTorch may give any one's index.
TIED = ("topk", "kthvalue", "median", "nanmedian", "mode")


def is_among(info, words):
    return any(word in info.name for word in words.split())


def tensors_in(values):
    return [value for value in tree_leaves(values) if isinstance(value, torch.Tensor)]


def arguments_of(sample, requires_grad):
    def fresh(x):
        with torch.no_grad():
            is_view = x.layout == torch.strided and (0 in x.stride() or x.storage_offset())
            copy = x if is_view else x.clone()
        return copy.detach().requires_grad_(requires_grad and x.requires_grad)

    return tree_map_only(torch.Tensor, fresh, (sample.input, sample.args, sample.kwargs))


def values_and_gradients(info, sample, block):
    x, args, kwargs = arguments_of(sample, requires_grad=True)
    inputs = tensors_in((x, args, kwargs))
    with block():
        results = tensors_in(sample.output_process_fn_grad(info.op(x, *args, **kwargs)))
        smooth = [t for t in results if t.requires_grad]
        leaves, grads = [t for t in inputs if t.requires_grad], ()
        if smooth and leaves:
            seeds = [(torch.arange(t.numel()) % 7 - 2).view(t.shape).to(t.dtype) for t in smooth]
            grads = torch.autograd.grad(smooth, leaves, seeds, allow_unused=True)
    return results, [*tensors_in(grads), *inputs]


def other_forms(info, sample, block, results):
    """In place and with `out=`. Both runs must refuse alike."""
    forms = []
    if info.inplace_variant and not sample.broadcasts_input:
        x, args, kwargs = arguments_of(sample, requires_grad=False)
        x = x.clone()
        with contextlib.suppress(RuntimeError, TypeError), block():
            forms.append(info.inplace_variant(x, *args, **kwargs))
    if info.supports_out and len(results) == 1 and results[0].ndim:
        x, args, kwargs = arguments_of(sample, requires_grad=False)
        with contextlib.suppress(RuntimeError, TypeError), block():
            out = info.op(x, *args, **kwargs, out=results[0].detach().new_empty(0))
            forms.append(sample.output_process_fn_grad(out))
    return tensors_in(forms)


def outcome(info, sample, block):
    torch.default_generator.manual_seed(0)
    results, rest = values_and_gradients(info, sample, block)
    return results, rest + other_forms(info, sample, block, results)


def require_agreement(info, dtype, ours, theirs):
    forms = [[(t.dtype, t.shape) for t in tensors_in(each)] for each in (ours, theirs)]
    assert forms[0] == forms[1], forms
    if is_among(info, f"{RANDOM} {UNSET}") or dtype == torch.bfloat16:
        return
    if info.name in TIED:
        ours, theirs = ours[0][:1], theirs[0][:1]
    dtypes = {dtype, *(t.dtype.to_real() for t in tensors_in(ours[0]))}
    if info.name == "nn.functional.hardsigmoid":  # PyTorch's gradient has 1/6 in float32
        dtypes.add(torch.float32)
    tolerance = max(TOLERANCES.get(each, 0) for each in dtypes)
    torch.testing.assert_close(ours, theirs, rtol=tolerance, atol=tolerance, equal_nan=True)


def record(digest, info, tensors):
    for tensor in tensors:
        dense = tensor.detach().to_dense().resolve_conj().resolve_neg()
        digest.update(f"{dense.dtype} {dense.shape} {dense.stride()}".encode())
        if dense.numel() and not is_among(info, UNSET):
            flat = dense.flatten().clone(memory_format=torch.contiguous_format)
            digest.update(flat.view(torch.uint8).numpy())


def samples_of(info, dtype, most):
    """They are made under the mode, so that every machine makes the same."""
    differentiable = info.supports_autograd and dtype in info.supported_backward_dtypes("cpu")
    with sb.torch.reproducible(), sb.allow():
        made = info.sample_inputs("cpu", dtype, differentiable and dtype.is_floating_point)
        samples = list(itertools.islice(made, SAMPLES_MADE))
    return samples[:: -(-len(samples) // most) or 1]


def judged(info, dtype, most):
    """The verdict and the hash. A sample counts if PyTorch itself can run it."""
    digest, verdict = hashlib.sha256(), "no sample"
    for sample in samples_of(info, dtype, most):
        try:
            theirs = outcome(info, sample, contextlib.nullcontext)
        except (RuntimeError, AssertionError):
            continue
        try:
            ours = outcome(info, sample, sb.torch.reproducible)
            require_agreement(info, dtype, ours, theirs)
        except UncoveredError as error:
            return "uncovered " + str(error).split(": ")[1].split()[0], None
        except Exception as error:
            return f"wrong: {error!r:.500} for {sample.summary():.300}", None
        record(digest, info, tensors_in(ours))
        verdict = "right"
    return verdict, digest.hexdigest()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dtypes", help="with commas between")
    parser.add_argument("names", nargs="*", help="of entries; by default, all")
    parser.add_argument("--samples", type=int, default=10, help="the most for one entry")
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    torch.set_num_threads(1)
    chosen = [info for info in op_db if info.name in options.names or not options.names]
    outcomes = {}
    for name in options.dtypes.split(","):
        dtype = getattr(torch, name)
        entries = [info for info in chosen if info.supports_dtype(dtype, "cpu")]
        outcomes[name] = {info.full_name: judged(info, dtype, options.samples) for info in entries}
    print(json.dumps(outcomes))


if __name__ == "__main__":
    main()
