"""Run a Python program so that it gives the same bits on every machine."""

import argparse
import os
import shutil
import sys
from pathlib import Path
from typing import NoReturn

from ..._status import Status
from .. import coverage
from ..record.stored import KIND
from . import CommandError, output_path, write_output

_USAGE = """samebits run [options] [-i] (SCRIPT | -m MODULE | -c CODE) [ARGUMENT ...]
       samebits run [options] -- COMMAND [ARGUMENT ...]"""
_COMMAND = "--"


def configure(parser: argparse.ArgumentParser) -> None:
    parser.allow_abbrev = False  # the program's own options are none of our business
    parser.usage = _USAGE
    forms = parser.add_mutually_exclusive_group()
    for form, meaning in (("-m", "run a module"), ("-c", "run a string of code")):
        forms.add_argument(form, dest="form", action="store_const", const=form, help=meaning)
    parser.add_argument(
        "-i", dest="prompt", action="store_true", help="give a prompt, after any program"
    )
    coverage.configure(parser)
    parser.add_argument(
        "--record",
        type=output_path(KIND),
        metavar="FILE",
        help="write a record of the run, for `samebits verify`",
    )
    parser.add_argument(
        "--output",
        action="append",
        default=[],
        metavar="PATH",
        help="a file or folder of results, whose hash the record holds; may be repeated",
    )
    parser.add_argument(
        "--trace",
        type=lambda text: Path(os.path.realpath(text)),
        metavar="FILE",
        help="list each operation, for `samebits diff`",
    )
    parser.add_argument("--observe", action="store_true", help="only trace, and replace nothing")
    parser.add_argument("program", nargs=argparse.REMAINDER, help=argparse.SUPPRESS)


def _program(options: argparse.Namespace) -> list[str]:
    """A script, or else -m, -c or --, and the words after that. A prompt alone has none."""
    is_command = options.program[:1] == [_COMMAND]
    words: list[str] = options.program[is_command:]
    if not words:
        if options.form or is_command or not options.prompt:
            raise CommandError("run needs a script, -m MODULE, -c CODE, -i or -- COMMAND")
        return []
    if options.form:
        return [options.form, *words]
    if is_command and shutil.which(words[0]):
        return [_COMMAND, *words]
    if is_command and not words[0].endswith(".py"):
        hint = ": start it with the program that runs it, such as sh" * Path(words[0]).is_file()
        raise CommandError(f"there is no command {words[0]}{hint}")
    if words[0] == "-":
        return words
    script = Path(words[0])
    if not script.exists():
        hint = f": for a command, put {_COMMAND} before it" * bool(shutil.which(script))
        raise CommandError(f"there is no script {script}{hint}")
    if options.trace == script.resolve():
        raise CommandError(f"the trace would overwrite {script}")
    return ["./" * words[0].startswith("-") + words[0], *words[1:]]


def _check(options: argparse.Namespace, program: list[str]) -> None:
    if options.observe and not options.trace:
        raise CommandError("--observe needs --trace FILE")
    if options.output and not options.record:
        raise CommandError("--output needs --record FILE")
    if options.prompt and program[:1] == [_COMMAND]:
        raise CommandError("-i is for a script, -m or -c, and not for a command")
    if options.record and (options.prompt or program == ["-", *program[1:]]):
        raise CommandError("--record needs code that can be run again, and not a prompt or -")
    if options.record and options.observe:
        raise CommandError("--record needs a covered run, and --observe covers nothing")
    if options.record and options.record == options.trace:
        raise CommandError(f"--record and --trace both name {options.record}")
    if sys.platform != "linux" and (not options.observe or program[:1] == [_COMMAND]):
        raise CommandError("run needs Linux, where it can preload a library", Status.NOT_RUN)


def _become(options: argparse.Namespace, program: list[str]) -> NoReturn:
    """Python takes this process over, so streams, signals and the exit status are its own."""
    from ..._program import command, trace_file, watch
    from ..._program.launch import Request, environment_for

    trace = options.trace and trace_file.of_this_rank(options.trace)
    request = Request.for_this_process(
        options.matmul, options.uncovered, options.allow, options.observe, trace
    )
    environment = environment_for(request)
    if trace:
        try:
            environment |= trace_file.claim(request, program)
        except trace_file.RefusedError as error:
            raise CommandError(str(error)) from None
    if outer_trace := watch.settings.trace:
        outer_trace.omit(f"{' '.join(program[:2])} had a `samebits run` of its own")
    if program[:1] == [_COMMAND]:
        program = ["-P", "-m", command.__name__, *program[1:]]
    os.execve(sys.executable, [sys.executable, *["-i"] * options.prompt, *program], environment)


def _record(options: argparse.Namespace, program: list[str]) -> int:
    from ..._program.trace_file import of_this_rank
    from ..record import making, stored

    if of_this_rank(options.record) != options.record:
        raise CommandError(
            "each rank would write the record: use `samebits run --record FILE -- mpiexec ...`"
        )
    job = stored.Job(program, coverage.Coverage.of(options), options.output)
    try:
        outcome = making.record(job, options.record, options.trace)
    except stored.RecordError as error:
        raise CommandError(str(error)) from None
    if outcome.status:
        print(f"samebits: no record, since the run's status is {outcome.status}", file=sys.stderr)
        return outcome.status
    write_output(options.record, KIND, stored.text_of(outcome.record))
    if unwritten := making.unwritten_outputs(outcome.record):
        raise CommandError(f"the run did not write {', '.join(unwritten)}, so the record lacks it")
    return Status.PASS


def run(options: argparse.Namespace) -> int:
    program = _program(options)
    _check(options, program)
    return _record(options, program) if options.record else _become(options, program)
