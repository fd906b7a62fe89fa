"""The loss of a logistic regression, with the same bits on every machine."""

from samebits import lib as _lib  # noqa: F401 - loads libsamebits, which _loss then shares

from ._loss import log_loss

__all__ = ["log_loss"]
