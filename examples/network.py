"""A chaotic network of 100 neurons, in which any small change grows."""

import hashlib
import sys

import numpy as np

rng = np.random.default_rng(0)
weights = rng.normal(0, 0.4, (100, 100))
activity = rng.uniform(-1, 1, 100)
for _ in range(500):
    activity = np.tanh(weights @ activity)

digest = hashlib.sha256(activity.tobytes()).hexdigest()
print(f"mean activity {activity.mean():+.6f}, hash {digest[:16]}")
if len(sys.argv) > 1:
    np.save(sys.argv[1], activity)
