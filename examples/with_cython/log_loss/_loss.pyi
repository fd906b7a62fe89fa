import numpy as np
from numpy.typing import NDArray

def log_loss(logits: NDArray[np.float64], labels: NDArray[np.bool_]) -> float: ...
