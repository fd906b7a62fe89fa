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
from pathlib import Path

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
    fractional lowrank scaled_dot_product_attention multi_head_attention_forward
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


def seed(result):
    """A gradient for it, which is the same on every machine."""
    steps = (torch.arange(result.numel()) % 7 - 2).view(result.shape)
    return (steps * (1 + 0.5j) if result.is_complex() else steps).to(result.dtype)


def values_and_gradients(info, sample, block):
    x, args, kwargs = arguments_of(sample, requires_grad=True)
    inputs = tensors_in((x, args, kwargs))
    with block():
        results = tensors_in(sample.output_process_fn_grad(info.op(x, *args, **kwargs)))
        smooth = [t for t in results if t.requires_grad]
        leaves, grads = [t for t in inputs if t.requires_grad], ()
        if smooth and leaves:
            grads = torch.autograd.grad(smooth, leaves, list(map(seed, smooth)), allow_unused=True)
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


def require_close(info, dtype, ours, theirs):
    if info.name in TIED:
        ours, theirs = ours[0][:1], theirs[0][:1]
    if info.name == "logcumsumexp" and dtype.is_complex:  # a logarithm is open by 2πi
        ours, theirs = ([each[0][0].exp()] for each in (ours, theirs))
    dtypes = {dtype.to_real(), *(t.dtype.to_real() for t in tensors_in(ours[0]))}
    if info.name == "nn.functional.hardsigmoid":  # PyTorch's gradient has 1/6 in float32
        dtypes.add(torch.float32)
    tolerance = max(TOLERANCES.get(each, 0) for each in dtypes)
    torch.testing.assert_close(
        ours, theirs, rtol=tolerance, atol=tolerance, equal_nan=True, check_dtype=False
    )


def widened(x):
    if not (torch.is_tensor(x) and x.dtype.to_real() == torch.float32):
        return x
    return (
        x.detach().to(torch.promote_types(x.dtype, torch.float64)).requires_grad_(x.requires_grad)
    )


def require_agreement(info, dtype, sample, ours, theirs):
    forms = [[(t.dtype, t.shape) for t in tensors_in(each)] for each in (ours, theirs)]
    assert forms[0] == forms[1], forms
    if is_among(info, f"{RANDOM} {UNSET}") or dtype == torch.bfloat16:
        return
    try:
        require_close(info, dtype, ours, theirs)
    except AssertionError:  # PyTorch's float32 may be the one that is off, so its float64 decides
        wide = sample.transform(widened)
        require_close(info, dtype, ours, outcome(info, wide, contextlib.nullcontext))


def record(digest, info, tensors):
    for tensor in tensors:
        dense = tensor.detach().to_dense().resolve_conj().resolve_neg()
        digest.update(f"{dense.dtype} {dense.shape} {dense.stride()}".encode())
        if dense.numel() and not is_among(info, UNSET):
            flat = dense.flatten().clone(memory_format=torch.contiguous_format)
            digest.update(flat.view(torch.uint8).numpy())


def samples_of(info, dtype, most):
    is_inexact = dtype.is_floating_point or dtype.is_complex
    differentiable = info.supports_autograd and dtype in info.supported_backward_dtypes("cpu")
    made = info.sample_inputs("cpu", dtype, differentiable and is_inexact)
    samples = list(itertools.islice(made, SAMPLES_MADE))
    return samples[:: -(-len(samples) // most) or 1]


def share_numbers(samples, known):
    """PyTorch's own kernels make the samples, so another machine must take the first one's."""
    places = itertools.count()

    def shared(value):
        if torch.is_tensor(value) and value.layout != torch.strided:
            return value  # no such entry runs, and PyTorch cannot load some
        return known.setdefault(next(places), value)

    for sample in samples:
        arguments = sample.input, sample.args, sample.kwargs
        sample.input, sample.args, sample.kwargs = tree_map_only(
            (torch.Tensor, float), shared, arguments
        )


def judged(info, dtype, samples):
    """The verdict and the hash. A sample counts if PyTorch itself can run it."""
    digest, verdict = hashlib.sha256(), "no sample"
    for sample in samples:
        try:
            theirs = outcome(info, sample, contextlib.nullcontext)
        except (RuntimeError, AssertionError):
            continue
        try:
            ours = outcome(info, sample, sb.torch.reproducible)
            require_agreement(info, dtype, sample, ours, theirs)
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
    parser.add_argument("--numbers", type=Path, help="a file that keeps the samples' numbers")
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    torch.set_num_threads(1)
    chosen = [info for info in op_db if info.name in options.names or not options.names]
    numbers = torch.load(options.numbers) if options.numbers and options.numbers.exists() else {}
    outcomes = {name: {} for name in options.dtypes.split(",")}
    for name, info in itertools.product(outcomes, chosen):
        if info.supports_dtype(dtype := getattr(torch, name), "cpu"):
            samples = samples_of(info, dtype, options.samples)
            share_numbers(samples, numbers.setdefault(f"{info.full_name} {name}", {}))
            outcomes[name][info.full_name] = judged(info, dtype, samples)
    if options.numbers and not options.numbers.exists():
        torch.save(numbers, options.numbers)
    print(json.dumps(outcomes))


if __name__ == "__main__":
    main()
