"""Brouwer updates on a network, for only those players who may need one.

After an update a player has some *slack*: how far its action values can move before its residual
could pass the tolerance. Its neighbours' moves use that up, and it is queued when none is left.
Players of one colour share no payoff, so they update together, and threads change no result.

A player whose moves keep reversing takes shorter ones. That settles zero-sum games, and costs
potential games nothing.
"""

import copy
import math
import os
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

import numpy as np

from pdgame.compiled import Entry, borrow, inlined_kernel, kernel, release
from pdgame.core.arrays import Floats, Ints, offsets
from pdgame.core.deadline import Deadline
from pdgame.equilibrium.verify import Scratch, new_scratch, respond
from pdgame.game.packed.links import Links
from pdgame.game.packed.terms import Terms
from pdgame.game.packed.values import pass_seconds
from pdgame.game.payoffs import Payoffs

_THREADED = 20_000  # Queued players of one colour that are worth sharing among threads.
_SLICE = 2_000_000  # Updates between looks at the clock.
_WINDOW = 100  # Sweeps over which progress is judged.
_PATIENCE = 5  # Windows in which the residuals must halve.


# What is kept of each player, in one record so that an update waits for memory once.
_RECORD = np.dtype(
    [
        ("slack", "f8"),  # Negative while the player is queued.
        ("moved", "f8"),  # The probability that its last update shifted.
        ("gap", "f8"),  # Its residual before that update.
        ("damping", "f8"),
        ("steady", "i4"),  # Updates since its move last reversed.
        ("colour", "i4"),
        ("share", "f8"),  # Of β.
    ]
)


class _Queues(NamedTuple):
    q: Floats
    last_move: Floats  # By action.
    players: Any
    members: Ints  # The players of each colour,
    queue: Ints  # and those of them who are queued,
    start: Ints  # in runs that start here.
    queued: Ints


class WorkList:
    """Relaxes the profile `q` in place."""

    def __init__(
        self, payoffs: Payoffs, links: Links, shares: Floats, q: Floats, deadline: Deadline,
        threads: int | None = None,
    ) -> None:  # fmt: skip
        self._terms, self._links, self._deadline = payoffs.packed, links, deadline
        players = np.zeros(len(shares), _RECORD)
        players["damping"], players["colour"], players["share"] = 1.0, links.colours, shares
        members, sizes = np.argsort(links.colours, kind="stable"), np.bincount(links.colours)
        self._work = _Queues(
            q, np.zeros(len(q)), players, members, members.copy(), offsets(sizes), sizes
        )
        self._threads = threads or os.cpu_count() or 1
        self.updates = 0

    @property
    def q(self) -> Floats:
        return self._work.q

    def copy(self) -> "WorkList":
        """One that can be relaxed further without changing this one."""
        twin, work = copy.copy(self), self._work
        twin._work = work._replace(
            q=work.q.copy(), last_move=work.last_move.copy(), players=work.players.copy()
        )
        return twin

    def relax(self, beta: float, tolerance: float, most_updates: float = math.inf) -> bool:
        """Return whether everyone settled, before play stalled or the updates or time ran out."""
        work, colours = self._work, len(self._work.queued)
        work.queue[:], work.queued[:], work.players["slack"] = work.members, np.diff(work.start), -1
        turn, unrest, least, stalled = 0, 0.0, math.inf, 0
        last_update = self.updates + most_updates
        while work.queued.any():
            if self.updates >= last_update or stalled >= _PATIENCE:
                return False
            if not self._deadline.tick(beta, int(work.queued.sum())):
                return False
            window_end = turn + _WINDOW * colours - turn % (_WINDOW * colours)
            last_turn = window_end if most_updates == math.inf else turn + 1
            turn, residuals = self._advance(beta, tolerance, turn, last_turn)
            unrest += residuals
            if turn == window_end:
                least, stalled = (unrest, 0) if unrest < least / 2 else (least, stalled + 1)
                unrest = 0.0
        return True

    def _advance(self, beta: float, tolerance: float, turn: int, last: int) -> tuple[int, float]:
        terms, work, colour = self._terms, self._work, turn % len(self._work.queued)
        seconds = 200 * pass_seconds(terms)
        threaded = self._threads > 1 and work.queued[colour] >= _THREADED
        if threaded:
            start, profiles = work.start[colour], self._links.profiles

            def update(part: Ints) -> None:
                _update_all.sized(seconds)(terms, work, part, beta, tolerance, profiles)

            update(work.queue[:0])  # So that one thread does the compiling.
            queue = work.queue[start : start + work.queued[colour]]
            with ThreadPoolExecutor(self._threads) as pool:
                list(pool.map(update, np.array_split(queue, self._threads)))
        turn, updates, residuals = _take_turns.sized(seconds)(
            terms, self._links, work, beta, tolerance, turn, last, bool(threaded)
        )
        self.updates += updates
        return turn, residuals


@Entry
def _take_turns(
    game: Terms, links: Links, job: _Queues, beta: float, tolerance: float, turn: int,
    last: int, first_is_updated: bool,
) -> tuple[int, int, float]:  # fmt: skip
    """Give the colours turns, until one has enough queued for threads.

    Return the next turn, the number of updates, and the sum of the residuals that they met.
    """
    terms, work, owned = borrow(game), borrow(job), new_scratch(game, links.profiles)
    scratch = borrow(owned)
    first_turn, updates, residuals = turn, 0, 0.0
    while turn < last and updates < _SLICE:
        colour = turn % len(work.queued)
        if turn > first_turn and work.queued[colour] >= _THREADED:
            break
        queue = work.queue[work.start[colour] :][: work.queued[colour]]
        if turn > first_turn or not first_is_updated:
            _update(terms, work, queue, beta, tolerance, scratch)
        work.queued[colour] = 0
        for i in queue:
            player = work.players[i]
            residuals += player["gap"]
            if player["slack"] < 0:
                _enqueue(work, i)
            for k in range(links.start[i], links.start[i + 1]):
                listener = work.players[links.listeners[k]]
                if listener["slack"] >= 0:
                    listener["slack"] -= 2 * links.spreads[k] * player["moved"]
                    if listener["slack"] < 0:
                        _enqueue(work, links.listeners[k])
        turn, updates = turn + 1, updates + len(queue)
        _sort_queue(work, turn % len(work.queued))
    release(owned)
    return turn, updates, residuals


@Entry
def _update_all(
    terms: Terms, work: _Queues, queue: Ints, beta: float, tolerance: float, profiles: int
) -> None:
    owned = new_scratch(terms, profiles)
    _update(borrow(terms), borrow(work), queue, beta, tolerance, borrow(owned))
    release(owned)


@kernel
def _sort_queue(work: _Queues, colour: int) -> None:
    """Put a long queue in the order of memory."""
    members = work.members[work.start[colour] : work.start[colour + 1]]
    if 64 * work.queued[colour] > len(members):
        work.queued[colour] = 0
        for i in members:
            if work.players[i]["slack"] < 0:
                _enqueue(work, i)


@inlined_kernel
def _enqueue(work: _Queues, i: int) -> None:
    colour = work.players[i]["colour"]
    work.queue[work.start[colour] + work.queued[colour]] = i
    work.queued[colour] += 1


@kernel
def _update(
    terms: Terms, work: _Queues, queue: Ints, beta: float, tolerance: float, scratch: Scratch
) -> None:
    for i in queue:
        player = work.players[i]
        own_beta = beta * player["share"]
        own, last = work.q[terms.first[i] : terms.first[i + 1]], work.last_move[terms.first[i] :]
        residual, noise = respond(terms, i, work.q, own_beta, scratch)
        agreement, moved, likeliest = 0.0, 0.0, 0.0
        for a in range(len(own)):
            move = scratch.response[a] - own[a]
            agreement, last[a] = agreement + move * last[a], move
            moved, likeliest = moved + abs(move) / 2, max(likeliest, scratch.response[a])

        damping = player["damping"]
        if agreement < 0:
            damping *= 0.7 if player["steady"] < 4 and residual > 0.5 * player["gap"] else 1
            player["steady"] = 0
        else:
            player["steady"] += 1
            damping = min(1.0, damping * (1.1 if player["steady"] > 8 else 1))
        player["damping"] = damping = max(damping, 1e-4)
        step = 1.0 if residual < 0.1 * tolerance else damping
        for a in range(len(own)):
            own[a] = (1 - step) * own[a] + step * scratch.response[a]
        player["moved"], player["gap"] = step * moved, residual

        # If values move by d, the response moves by at most (1 − likeliest)·(exp(βd) − 1).
        room = (0.9 * (tolerance + noise) - (1 - step) * residual) / (1 - likeliest + 1e-16)
        allowed = room / (1 + room) if room < 2 else math.log(room)
        player["slack"] = allowed / (own_beta + 1e-300) if room > 0 else -1.0
