"""The log-probability of a long sequence, under a model that is nearly sure of each token.

The usual float32 code is far off, for three reasons. Each has a cure that stays in float32.
"""

import math
from decimal import Decimal

import numpy as np
from numpy.typing import NDArray

import samebits as sb

STEPS, RIVALS = 10_000, 7
Floats = NDArray[np.float32]


def make_model() -> tuple[Floats, Floats]:
    """For each step: the rivals' logits less the chosen token's, and the chance of stopping."""
    rng = np.random.default_rng(0)
    gaps = rng.uniform(-22, -17, (STEPS, RIVALS)).astype(np.float32)
    stops = rng.uniform(1e-9, 2.5e-8, STEPS).astype(np.float32)
    return gaps, stops


def with_chosen_token(gaps: Floats) -> Floats:
    return np.pad(gaps, ((0, 0), (1, 0)))


def usual_terms(gaps: Floats, stops: Floats) -> Floats:
    """1 + 1e-8 is 1 in float32, and so is 1 − 1e-8. Most terms come out as zero."""
    chosen = -np.log(np.exp(with_chosen_token(gaps)).sum(axis=1))
    return np.concatenate((chosen, np.log(1 - stops)))


def careful_terms(gaps: Floats, stops: Floats) -> Floats:
    chosen = -sb.logsumexp(with_chosen_token(gaps), axis=1)
    return np.concatenate((chosen, sb.log1p(-stops)))


def running_total(terms: Floats) -> np.float32:
    """As a decoding loop keeps its score."""
    total = np.float32(0)
    for term in terms:
        total += term
    return total


def true_log_probability(gaps: Floats, stops: Floats) -> float:
    """In 28 decimal digits, with neither NumPy's arithmetic nor ours."""
    chosen = (1 / sum((Decimal(gap).exp() for gap in row), Decimal(1)) for row in gaps.tolist())
    going_on = (1 - Decimal(stop) for stop in stops.tolist())
    return float(math.prod([*chosen, *going_on], start=Decimal(1)).ln())


def main() -> None:
    gaps, stops = make_model()
    true, terms = true_log_probability(gaps, stops), careful_terms(gaps, stops)
    results = {
        "the usual code": running_total(usual_terms(gaps, stops)),
        "with logsumexp and log1p": running_total(terms),
        "and with an exact sum": sb.sum(terms),
    }
    print(f"{'the true log-probability':26}{true:.9f}")
    for name, result in results.items():
        steps = sb.ulp_distance(result, np.float32(true))
        print(f"{name:26}{result:.9f}{steps:12,} ULP off")
    print()
    print(sb.explain(sb.log1p, -stops, results={"log(1 - p)": np.log(1 - stops)}), end="\n\n")
    print(sb.explain(sb.sum, terms, results={"the running total": running_total(terms)}))


if __name__ == "__main__":
    main()
