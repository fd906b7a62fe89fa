"""What suite 2 adds for the elementwise functions: hard cases, mixed formats and long streams."""

import itertools
import math
from collections.abc import Iterator

from . import search
from .catalogue import CATALOGUE, arity
from .elementwise_vectors import listed_lines
from .formats import BFLOAT16, FLOAT16, FLOAT32, FLOAT64, FORMATS, Format
from .notation import Argument, Stream, consecutive, hashed
from .oracle import functions
from .oracle.every_float32 import Reference

# The first argument's format, the others', and the result's.
_WIDENINGS = ((FLOAT32, FLOAT64, FLOAT64), (FLOAT16, BFLOAT16, FLOAT32))
_SHORT = 100
_LONG = 1 << 16
_ORDINARY_LENGTHS = {FLOAT64: 4 * _LONG + 3, FLOAT32: 2 * _LONG + 3}  # threads share these
_FLOAT32_RANGE = 1 << 22
_ORDINARY_BINADES = 8


def _ordinary(seed: int, length: int, format: Format, limits: tuple[float, float]) -> Argument:
    least, most = limits
    top = math.ceil(math.log2(most)) - 1
    stream = Stream.between(seed, length, format, 0 if least >= 1 else top - _ORDINARY_BINADES, top)
    return stream._replace(clear=format.sign_bit * (least > -1)).argument(format)


def _ordinary_arguments(name: str, seed: int, length: int, *formats: Format) -> list[Argument]:
    pairs = zip(formats, CATALOGUE[name].ordinary, strict=False)
    return [_ordinary(seed + i, length, *pair) for i, pair in enumerate(pairs)]


def _line(name: str, arguments: list[Argument], target: Format) -> str:
    texts, values = zip(*arguments, strict=True)
    return f"{' '.join(texts)} = {hashed(functions.rounded(name, target, *values), target)}"


def hard_lines(name: str) -> Iterator[str]:
    for format in FORMATS:
        arguments = search.hard_arguments(name, format)
        if len(arguments[0]):
            yield f"[{name} {format} {format}]"
            results = functions.rounded(name, format, *arguments)
            yield from listed_lines(arguments, results, format, format)
    for first, later, target in _WIDENINGS:
        sources = [first, later, later][: arity(name)]
        yield f"[{name} {','.join(map(str, sources))} {target}]"
        yield _line(name, _ordinary_arguments(name, 300, _SHORT, *sources), target)


def _everything(format: Format) -> Argument:
    return consecutive(0, 1 << format.width, format)


def _long_streams(seed: int, count: int, format: Format) -> Iterator[list[Argument]]:
    for low, high in ((-format.precision, 10), (format.lowest_exponent, format.max_exponent)):
        streams = (Stream.between(seed + i, _LONG, format, low, high) for i in range(count))
        yield [stream.argument(format) for stream in streams]
        seed += count


def long_lines(name: str) -> Iterator[str]:
    for format in FORMATS:
        yield f"[{name} {format} {format}]"
        if arity(name) == 1 and format not in _ORDINARY_LENGTHS:
            yield _line(name, [_everything(format)], format)
            continue
        length = _ORDINARY_LENGTHS.get(format, _LONG)
        yield _line(name, _ordinary_arguments(name, 400, length, *[format] * arity(name)), format)
        for arguments in _long_streams(500, arity(name), format):
            yield _line(name, arguments, format)
        if arity(name) == 1 and format is FLOAT32:
            first = int(format.encode([1.5 if name == "acosh" else 0.75])[0])
            results = format.decode(Reference(name).results(first, _FLOAT32_RANGE))
            yield f"{consecutive(first, _FLOAT32_RANGE, format).text} = {hashed(results, format)}"


def long_astype_lines() -> Iterator[str]:
    for source, target in itertools.permutations(FORMATS, 2):
        yield f"[astype {source} {target}]"
        reach = (target.lowest_exponent - 2, target.max_exponent + 1)
        x = Stream.between(600, _LONG, source, *reach).argument(source)
        if source not in _ORDINARY_LENGTHS:
            x = _everything(source)
        yield f"{x.text} = {hashed([target.narrow(value) for value in x.values.tolist()], target)}"
