"""Ordinary PyTorch programs, with no word of samebits. It prints a hash for each."""

import hashlib
import warnings

import torch
from torch import nn, optim
from torch.nn import functional
from torch.utils.checkpoint import checkpoint
from torch.utils.data import DataLoader, Dataset


def train(model, optimizer, batches, loss_of, scheduler=None):
    losses = []
    for x, y in batches:
        loss = loss_of(model(x), y)
        optimizer.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimizer.step()
        if scheduler:
            scheduler.step()
        losses.append(loss.detach())
    with torch.inference_mode():
        return [*losses, *model.state_dict().values(), model.eval()(x)]


def mlp():
    t, y = torch.linspace(0.1, 1, 100).repeat(3), torch.arange(3).repeat_interleave(100)
    angle = 6 * t + 2.1 * y + 0.2 * torch.randn(300)
    x = torch.stack([t * angle.cos(), t * angle.sin()], 1)
    x = (x - x.mean(0)) / x.std(0)
    layers = [nn.Linear(2, 48), nn.LayerNorm(48), nn.GELU(), nn.Dropout(0.1), nn.Linear(48, 48)]
    model = nn.Sequential(*layers, nn.Tanh(), nn.Linear(48, 3))
    optimizer = optim.Adam(model.parameters(), 1e-2, weight_decay=1e-4)
    batches = [(x[i], y[i]) for i in torch.randperm(300).split(100)]
    return train(model, optimizer, batches, functional.cross_entropy)


class NoisyImages(Dataset):
    def __len__(self):
        return 8

    def __getitem__(self, i):
        return torch.randn(3, 12, 12).sigmoid(), torch.rand(2, 12, 12)


def cnn():
    model = nn.Sequential(
        *(nn.Conv2d(3, 8, 3, padding=1, padding_mode="reflect"), nn.BatchNorm2d(8), nn.ReLU(True)),
        *(nn.MaxPool2d(2), nn.Conv2d(8, 8, 3, 2, 1, groups=2), nn.GroupNorm(2, 8), nn.SiLU()),
        *(nn.Dropout2d(0.2), nn.AvgPool2d(2, 1, 1), nn.ConvTranspose2d(8, 2, 4, 2, 1)),
        nn.Upsample(12, mode="bilinear"),
    )
    nn.init.trunc_normal_(model[0].weight, std=0.2)
    optimizer = optim.SGD(model.parameters(), 0.1, momentum=0.9, nesterov=True, foreach=True)
    scheduler = optim.lr_scheduler.CosineAnnealingLR(optimizer, 4)
    batches = DataLoader(NoisyImages(), 4, shuffle=True, num_workers=1)
    return train(model, optimizer, batches, nn.BCEWithLogitsLoss(), scheduler)


class Speller(nn.Module):
    def __init__(self):
        super().__init__()
        self.embedding, self.norm = nn.Embedding(11, 16, padding_idx=0), nn.RMSNorm(16)
        layer = nn.TransformerEncoderLayer(16, 2, 32, batch_first=True)
        self.encoder, self.head = nn.TransformerEncoder(layer, 1), nn.Linear(16, 11)
        self.recurrent = nn.LSTM(16, 16, batch_first=True)

    def forward(self, tokens):
        x = self.encoder(self.embedding(tokens), src_key_padding_mask=tokens == 0)
        return self.head(self.norm(checkpoint(self.recurrent, x, use_reentrant=False)[0])).mT


def transformer():
    model, tokens = Speller(), torch.randint(1, 11, (2, 4, 6))
    tokens[..., 0, 4:] = 0
    optimizer = optim.AdamW(model.parameters(), 1e-2, fused=True)
    loss_of = nn.CrossEntropyLoss(ignore_index=0, label_smoothing=0.1)
    results = train(model, optimizer, zip(tokens, tokens.flip(-1), strict=True), loss_of)
    return [*results, torch.multinomial(results[-1][:, :, 0].softmax(1), 2)]


def mixed_precision():
    model = nn.Sequential(nn.Linear(20, 40), nn.LayerNorm(40), nn.ELU(), nn.Linear(40, 1))
    optimizer, scaler = optim.RMSprop(model.parameters()), torch.amp.GradScaler("cpu", 4.0)
    for dtype in (torch.bfloat16, torch.float16):
        with torch.autocast("cpu", dtype):
            loss = functional.smooth_l1_loss(model(torch.randn(30, 20)), torch.randn(30, 1))
        scaler.scale(loss).backward()
        scaler.step(optimizer)
        scaler.update()
    return list(model.parameters())


def video():
    """The library for this convolution, and so its strides, would depend on the CPU."""
    patches, head = nn.Conv3d(3, 8, 2, 2).bfloat16(), nn.Linear(8, 4).bfloat16()
    features = patches(torch.randn(2, 4, 8, 8, 3).bfloat16().movedim(-1, 1))
    y = head(features.flatten(2).mT)
    y.square().sum().backward()
    return [torch.tensor(features.stride()), y, patches.weight.grad]


INTEGER_OPERATIONS = """
    add sub mul pow floor_divide remainder fmod maximum minimum bitwise_and bitwise_xor
    bitwise_left_shift bitwise_right_shift
"""


def integers():
    """PyTorch's own kernels, with values that overflow. Each result is given as its bytes."""
    a, b = torch.randint(-128, 128, (2, 32, 64), dtype=torch.int8)
    results = [torch._int_mm(a, b.T.contiguous())]
    assert torch.equal(results[0], (a.long() @ b.long().T).int())
    for dtype in (torch.int8, torch.uint8, torch.int16, torch.int32, torch.int64):
        limits = torch.iinfo(dtype)
        values = [limits.min, limits.min + 1, limits.max, limits.bits, limits.bits - 1, 0, 1, 3]
        values = torch.tensor([*values, -2, -7]).to(dtype)
        x, y = torch.cartesian_prod(values, values[values != 0]).T.repeat(1, 4)
        results += [getattr(torch, name)(x, y) for name in INTEGER_OPERATIONS.split()]
        results += [(x | 1).gcd(y | 1), (x | 1).lcm(y | 1)]  # the lowest integer may trap
        results += [-x, x.abs(), x.sign(), x.relu(), x**3, x.add(y, alpha=5), x.addcmul(x, y)]
        results += [x.sum(dtype=dtype), x.cumsum(0, dtype=dtype), x.view(4, -1).prod(0), x.dot(y)]
        results += [x.view(4, -1) @ y.view(-1, 4), *x.view(4, -1).mode(), *x.view(4, -1).max(1)]
        results += [torch.conv2d(x.view(2, 2, 1, -1), y[:12].view(2, 2, 1, 3)), x.to(torch.int8)]
    return [result.flatten().contiguous().view(torch.uint8) for result in results]


if __name__ == "__main__":
    warnings.simplefilter("error")
    for program in (mlp, cnn, transformer, mixed_precision, video, integers):
        torch.manual_seed(3)
        results = [result.detach().double() for result in program()]
        assert all(result.isfinite().all() for result in results)
        content = b"".join(result.numpy().tobytes() for result in results)
        print(program.__name__, hashlib.sha256(content).hexdigest())
