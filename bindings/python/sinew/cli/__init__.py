"""The `sinew` command."""

from __future__ import annotations

import os
import sys
from collections.abc import Sequence

from .._library import Error
from .arguments import parser

_INTERRUPTED = 130


def main(words: Sequence[str] | None = None) -> int:
    arguments = parser().parse_args(words)
    try:
        from . import commands

        return int(getattr(commands, arguments.command)(arguments))
    except ModuleNotFoundError as error:
        message = f"the module '{error.name}' is missing; install the command line with: pip install 'sinew-cfx[cli]'"
    except BrokenPipeError:
        # What reads the output has seen enough. Python would try to flush the rest as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except (Error, OSError) as error:
        message = str(error)
    except KeyboardInterrupt:
        print("sinew: stopped" + "; run it again to go on" * (arguments.command == "run"), file=sys.stderr)
        return _INTERRUPTED
    print(f"sinew: {message}", file=sys.stderr)
    return 1
