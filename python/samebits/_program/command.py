"""The first process of `samebits run -- COMMAND`. The command may be any program, so this one stays
to hear of gaps, and then ends all that the command has started."""

import sys

from .._status import Status
from .child import Child, end_descendants
from .startup._samebits_journal import say
from .watch import UncoveredExit


def main(command: list[str]) -> int:
    try:
        return Child(command).wait()
    except OSError as error:
        say(f"cannot run {command[0]}: {error.strerror}")
        return Status.NOT_RUN
    except UncoveredExit:
        end_descendants()
        raise


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
