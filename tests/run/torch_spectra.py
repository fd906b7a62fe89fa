"""A PyTorch program of linear algebra, complex numbers and transforms. It prints a hash for each.

It needs no SciPy. With the argument "block", it covers itself, and needs no `samebits run`.
"""

import contextlib
import hashlib
import sys

import torch
from torch import distributions, linalg, nn

sys.modules["scipy"] = None


def factorisations():
    for dtype in (torch.float32, torch.complex128):
        a = torch.randn(2, 36, 36, dtype=dtype, requires_grad=True)
        tall, positive = a[..., :20], a @ a.mH + torch.eye(36)
        results = [
            *(*linalg.svd(tall, False), *linalg.qr(tall), *linalg.eigh(positive), *linalg.eig(a)),
            *(linalg.solve(a, tall), linalg.cholesky(positive), linalg.matrix_exp(a[0, :8, :8])),
            *(*linalg.slogdet(a), linalg.pinv(tall), linalg.lstsq(tall, a).solution),
        ]
        yield from results
        yield from torch.autograd.grad(sum(x.abs().sum() for x in results), a)


def policy():
    layer = nn.Linear(8, 6)
    nn.init.orthogonal_(layer.weight)
    mean = layer(torch.randn(16, 8))
    normal = distributions.MultivariateNormal(mean, torch.diag_embed(mean.exp()) + 0.1)
    (normal.rsample().square().sum() + normal.log_prob(torch.ones(6)).sum()).backward()
    return layer.weight, layer.weight.grad


def spectrogram():
    wave, window = torch.randn(2, 1000, requires_grad=True), torch.hann_window(100)
    spectrum = torch.stft(wave, 100, 40, window=window, return_complex=True)
    turned = torch.polar(spectrum.abs() ** 0.3, spectrum.angle()).conj().asinh() ** (1 + 0.5j)
    rebuilt = torch.istft(turned, 100, 40, window=window)
    return rebuilt, *torch.autograd.grad(rebuilt.square().sum(), wave)


def main():
    for program in (factorisations, policy, spectrogram):
        torch.manual_seed(0)
        values = b"".join(x.detach().resolve_conj().numpy().tobytes() for x in program())
        print(program.__name__, hashlib.sha256(values).hexdigest())


if __name__ == "__main__":
    import samebits

    with samebits.torch.reproducible() if "block" in sys.argv else contextlib.nullcontext():
        main()
