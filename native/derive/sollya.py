"""Polynomials from Sollya, each with a certified bound on its error."""

import re
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Literal

from reals import above, power


@dataclass(frozen=True)
class Fit:
    coefficients: list[Fraction]
    error: Fraction


def parse_dyadic(dyadic: str) -> Fraction:
    match = re.fullmatch(r"(-?\d+)(?:b(-?\d+))?", dyadic)
    if not match:
        raise ValueError(f"Sollya printed {dyadic!r} in place of a number")
    return int(match[1]) * power(int(match[2] or 0))


def fit(
    function: str,
    *,
    known: str,
    powers: Sequence[int],
    radius: Fraction,
    error: Literal["absolute", "relative"],
    first_format: Literal["D", "DD"] = "D",
) -> Fit:
    """function(x) ≈ known(x) + Σ cᵢ·x^powers[i] for |x| ≤ radius, with doubles as coefficients.

    `first_format="DD"` lets the first coefficient be the sum of two doubles.
    """
    edge = above(radius, bits=16)
    # The exchange algorithm must not sample x = 0, and needs half the range for an even or odd fit.
    start = f"-{edge} * 0.999" if powers[1] - powers[0] == 1 else f"{edge} / 1024"
    weight = "1" if error == "absolute" else f"1 / ({function})"
    formats = [first_format] + ["D"] * (len(powers) - 1)
    terms = [f"{kind}(coeff(best, {n})) * x^{n}" for kind, n in zip(formats, powers, strict=True)]
    script = f"""
        prec = 400!; display = dyadic!; verbosity = 0!;
        degrees = [|{", ".join(map(str, powers))}|];
        best = remez(({function} - ({known})) * {weight}, degrees, [{start}; {edge}], {weight});
        p = {known} + {" + ".join(terms)};
        for n in degrees do print(coeff(p, n));
        print(sup(supnorm(p, {function}, [-{edge}; {edge}], {error}, 2^-10)));
        quit;
    """
    output = subprocess.run(["sollya"], input=script, text=True, capture_output=True, check=True)
    *coefficients, bound = map(parse_dyadic, output.stdout.split())
    return Fit(coefficients, bound)
