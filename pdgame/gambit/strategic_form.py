"""A child process that reads a Gambit file on standard input, and writes its labels and .nfg."""

import io
import json
import math
import sys
from contextlib import suppress

import pygambit

from pdgame.gambit.convert import strategy_labels

MAX_PAYOFFS = 2_000_000
MAX_MEMORY = 2_000_000_000  # Bytes.


def main(kind: str) -> None:
    """A failure exits with its message."""
    with suppress(ImportError, ValueError, OSError):  # Not every system has such a limit.
        import resource

        resource.setrlimit(resource.RLIMIT_DATA, (MAX_MEMORY, MAX_MEMORY))
    try:
        game = getattr(pygambit, f"read_{kind}")(io.BytesIO(sys.stdin.buffer.read()))
        sizes = [len(game.get_strategies(player)) for player in game.players]
        if len(sizes) * math.prod(sizes) > MAX_PAYOFFS:
            sys.exit(
                f"its strategic form has more than {MAX_PAYOFFS:,} payoffs, which is the limit. "
                "Use a smaller game."
            )
        sys.stdout.buffer.write(f"{json.dumps(strategy_labels(game))}\n{game.to_nfg()}".encode())
    except MemoryError:
        sys.exit(f"expanding it takes more than {MAX_MEMORY:,} bytes. Use a smaller game.")
    except (ValueError, RuntimeError, IndexError) as error:
        sys.exit(f"Gambit cannot read this as an .{kind} file: {' '.join(str(error).split())}")


if __name__ == "__main__":
    main(sys.argv[1])
