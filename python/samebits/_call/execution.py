"""Gives a call on bare arrays to the planner, and turns its refusals into errors."""

from typing import Any

from .._planner import RefusalError, outline
from .._plans.call import Call, Outline
from .._plans.codes import Refusal
from .._plans.device import Device
from .refusals import worded


def outline_of(call: Call) -> Outline:
    """Checks the call, and does no work."""
    try:
        return Outline(*outline(call))
    except RefusalError as error:
        raise worded(call, error) from None


def _needs_a_spare(refusal: Refusal, out: Any) -> bool:
    """Items that are oddly interleaved may be apart, but not those along a stride of zero."""
    if refusal == Refusal.SHARED_ITEMS:
        return all(n == 1 or stride for n, stride in zip(out.shape, out.strides, strict=True))
    return refusal == Refusal.OVERLAP


def after_refusal(call: Call, device: Device, error: RefusalError) -> Any:
    """Raises an error, unless a spare `out` lets the call go ahead."""
    if not _needs_a_spare(error.args[0], call.out):
        raise worded(call, error) from None
    call.out[...] = execute(call._replace(out=call.out.copy()), device)
    return call.out


def execute(call: Call, device: Device) -> Any:
    """Call it inside `device.current()`."""
    try:
        return device.run(call)
    except RefusalError as error:
        return after_refusal(call, device, error)


def partial_sums(call: Call, device: Device) -> bytes:
    """The same for sums that are not rounded."""
    try:
        return device.partial_sums(call)
    except RefusalError as error:
        raise worded(call, error) from None
