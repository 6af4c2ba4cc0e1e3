"""What the tests of `texwarp.torch` share."""

import pytest

torch = pytest.importorskip("torch")


def drawn(*shape, device, dtype=torch.float32, scale=1.0):
    """Uniform within `scale` of 0, and a leaf that wants its gradient."""
    return (
        ((torch.rand(shape, dtype=torch.float64) * 2 - 1) * scale)
        .to(device, dtype)
        .requires_grad_()
    )


def with_gradients(function, *tensors):
    result = function(*tensors)
    weights = torch.rand(
        result.shape, dtype=torch.float64, generator=torch.Generator().manual_seed(2)
    )
    return result, *torch.autograd.grad(result, tensors, (weights - 0.5).to(result))


def assert_near(ours, theirs, tolerance=None):
    """Each pair, as a share of the largest value. PyTorch's own positions are in float32."""
    for a, b in zip(ours, theirs, strict=True):
        share = tolerance or (1e-11 if a.dtype == torch.float64 else 2e-5)
        torch.testing.assert_close(
            a, b.to(a), rtol=0, atol=share * max(b.abs().max().item(), 1e-30)
        )
