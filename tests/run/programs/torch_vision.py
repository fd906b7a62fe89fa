"""An image pipeline and a spatial transformer, with statistics of the result."""

import hashlib

import torch
from torch.nn import functional

torch.manual_seed(0)
photo = torch.randint(256, (2, 3, 120, 150), dtype=torch.uint8)
photo = functional.interpolate(photo, (90, 110), mode="bicubic", antialias=True)
images = (photo / 255).requires_grad_()
theta = (torch.eye(2, 3) + 0.2 * torch.randn(2, 2, 3)).requires_grad_()
small = functional.interpolate(images, (40, 48), mode="bilinear", antialias=True)
grid = functional.affine_grid(theta, (2, 3, 32, 32), align_corners=False)
warped = functional.grid_sample(small, grid, "bicubic", "reflection", align_corners=False)
(warped + 1).digamma().square().mean().backward()

warped = warped.detach()
counts = torch.binomial(torch.poisson(40 * warped.abs()), warped.sigmoid())
density, _ = torch.histogram(counts, 12, weight=warped, density=True)
results = photo, warped, images.grad, theta.grad, counts, density
print(hashlib.sha256(b"".join(x.numpy().tobytes() for x in results)).hexdigest())
