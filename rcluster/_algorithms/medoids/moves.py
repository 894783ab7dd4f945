"""Choosing among the contenders by R's tie rules, and making the move."""

import math

from rcluster._algorithms.distance.spaces import Space
from rcluster._algorithms.medoids.exact import exact_change
from rcluster._algorithms.medoids.neighbours import find_neighbours, sum_neighbours
from rcluster._algorithms.medoids.shortlist import threshold
from rcluster._algorithms.medoids.state import EAGER, F_3, F_4, F_5, LEGACY, ORIGINAL, Search
from rcluster._runtime.jit import merged, step


@merged
def pick(space: Space, search: Search) -> None:
    """Add the contender that gains most to the medoids; the last one on ties."""
    progress, winner = search.progress, 0
    for place in range(progress.job_size):
        if search.changes[place] <= search.changes[winner]:
            winner = place
    _place(space, search, progress.chosen, search.contenders[winner, 1])


@merged
def swap(space: Space, search: Search, winner: int) -> None:
    """Make the swap of contender `winner`, and in the variants that do so, follow it up."""
    progress, change = search.progress, search.changes[winner]
    while change < threshold(search):
        slot, candidate = search.contenders[winner, 0], search.contenders[winner, 1]
        running_total = progress.total + change
        _place(space, search, slot, candidate)
        if search.rules.variant != F_3 and search.rules.variant != EAGER:
            progress.total = search.moves[progress.moves - 1, 2] = running_total
        if search.rules.variant != F_4 and search.rules.variant != F_5:
            return

        # Each other slot's best candidate gets its turn, at its change under the new medoids.
        for place in range(progress.job_size):
            if search.contenders[place, 0] == slot:
                search.changes[place] = math.inf
        winner = best_contender(search)
        if winner < 0 or not search.changes[winner] < threshold(search):
            return
        slot, candidate = search.contenders[winner, 0], search.contenders[winner, 1]
        change = exact_change(space, search, ORIGINAL, slot, candidate)


@step
def best_contender(search: Search) -> int:
    """Return the contender that the variant prefers among those that gain, or -1."""
    variant, contenders = search.rules.variant, search.contenders
    winner, best = -1, (math.inf, math.inf, math.inf)
    for place in range(search.progress.job_size):
        slot, candidate, change = contenders[place, 0], contenders[place, 1], search.changes[place]
        if variant == ORIGINAL or variant == LEGACY:
            rank = (change, float(candidate), float(search.medoids[slot]))
        elif variant == F_3:
            rank = (change, float(candidate), float(slot))
        elif variant == EAGER:
            rank = (float(candidate), change, float(slot))
        else:
            rank = (change, float(slot), float(candidate))
        if change < 0 and rank < best:
            winner, best = place, rank
    return winner


@merged
def is_cycling(search: Search) -> bool:
    """Tell whether the search has been here before (Brent 1980).

    Rounding can make equivalent medoids swap for ever, in which case R never returns.
    """
    progress, medoids, marked = search.progress, search.medoids, search.marked
    same: bool = progress.swap_count > 0 and progress.cursor == progress.marked_cursor
    for slot in range(medoids.size):
        same = same and medoids[slot] == marked[slot]
    progress.cycled |= same
    progress.swap_count += 1
    if progress.swap_count & (progress.swap_count - 1) == 0:
        progress.marked_cursor = progress.cursor
        for slot in range(medoids.size):
            marked[slot] = medoids[slot]
    return same


@step
def _place(space: Space, search: Search, slot: int, newcomer: int) -> None:
    progress, medoids = search.progress, search.medoids
    leaver, known = -1, 0
    if progress.swapping:
        leaver = medoids[slot]
        search.barred[leaver] = 0.0
    else:
        known = progress.chosen
        progress.chosen += 1
    medoids[slot], search.barred[newcomer] = newcomer, math.inf
    find_neighbours(space, medoids[: progress.chosen], known, progress.far, search.neighbours)
    progress.total = sum_neighbours(search, space.n)
    move = search.moves[progress.moves]
    move[0], move[1], move[2] = leaver, newcomer, progress.total
    progress.moves += 1
