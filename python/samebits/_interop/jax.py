"""JAX's arrays as NumPy's, without a copy."""

from typing import Any

import numpy as np

from .foreign import is_instance


def _is_tracer(value: object) -> bool:
    return is_instance(value, "jax.core", "Tracer")


def is_array(value: object) -> bool:
    return is_instance(value, "jax", "Array") or _is_tracer(value)


def to_array(array: Any, argument: str) -> np.ndarray[Any, Any]:
    if _is_tracer(array):
        raise TypeError(
            f"{argument} is being traced by JAX, so it has no values yet: call samebits outside "
            "jit, grad and vmap, or through jax.pure_callback"
        )
    if others := {device.platform for device in array.devices()} - {"cpu"}:
        raise TypeError(
            f"{argument} is a JAX array on a {min(others)}: convert it to a NumPy or CuPy array"
        )
    return np.asarray(array)
