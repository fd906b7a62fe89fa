"""The environment in which a program runs on samebits. Its child processes inherit it."""

import json
import os
from pathlib import Path
from typing import Literal, NamedTuple

from .._resources import installed

_VARIABLE = "SAMEBITS_RUN"  # sitecustomize.py knows it too


class Request(NamedTuple):
    matmul: Literal["exact", "fixed"]
    uncovered: Literal["error", "warn"]
    observe: bool
    trace: str | None
    root: int  # the program's first process

    @classmethod
    def of_this_process(cls) -> "Request":
        return cls(**json.loads(os.environ[_VARIABLE]))


def libm() -> Path:
    return installed("lib") / "libsamebits-libm.so"


def environment_for(request: Request) -> dict[str, str]:
    environment = {**os.environ, _VARIABLE: json.dumps(request._asdict())}

    def prepend(variable: str, value: object) -> None:
        earlier = environment.get(variable)
        environment[variable] = f"{value}{os.pathsep}{earlier}" if earlier else str(value)

    prepend("PYTHONPATH", Path(__file__).parent / "startup")
    if request.observe:
        return environment
    environment.setdefault("PYTHONHASHSEED", "0")  # it sets the order of a set of strings
    if " " in str(libm()):  # which would split it in LD_PRELOAD
        prepend("LD_LIBRARY_PATH", libm().parent)
        prepend("LD_PRELOAD", libm().name)
    else:
        prepend("LD_PRELOAD", libm())
    return environment
