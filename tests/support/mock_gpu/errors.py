"""What the mock raises where a card would fail, hang, or go wrong silently."""


class KernelError(AssertionError):
    """A kernel cannot be loaded or launched, or did what it must not."""


class MisuseError(AssertionError):
    """The host misused memory, a device or a stream."""
