"""What a pick or a swap changes, in R's arithmetic.

The variants agree in theory but round differently, and rounding settles ties. So each keeps its
own formula, and every sum takes the objects one at a time in ascending order.
"""

from rcluster._algorithms.distance.spaces import Space, distances
from rcluster._algorithms.medoids.state import (
    EAGER,
    F_5,
    LEGACY,
    NEAREST,
    O_1,
    O_2,
    ORIGINAL,
    OWNER,
    REMOVAL_COST,
    SECOND,
    Search,
)
from rcluster._runtime.jit import step
from rcluster._runtime.simd import LANES, add_in_order, count_from, load, minimum, where

PICK = -1  # BUILD's formula, beside those of the variants


@step
def exact_change(space: Space, search: Search, formula: int, slot: int, candidate: int) -> float:
    """Return the change in the total if `candidate` took `slot`, or for PICK joined the medoids."""
    neighbours = search.neighbours
    own_near, own_second = neighbours[NEAREST, candidate], neighbours[SECOND, candidate]
    in_slot = neighbours[OWNER, candidate] == slot
    removal: float = search.slots[REMOVAL_COST, slot]

    # Some variants count the candidate's own term first.
    own_term_first = formula == O_2 or formula == F_5 or formula == EAGER
    change = regained = 0.0
    if formula == O_1:
        change = removal
    elif formula == O_2:
        change = removal - (own_second if in_slot else own_near)
    elif own_term_first:
        change, regained = -own_near, own_near - own_second if in_slot else 0.0

    for i in range(0, space.n, LANES):
        distance = distances(space, candidate, i)
        near, second = load(neighbours, NEAREST, i), load(neighbours, SECOND, i)
        owned = load(neighbours, OWNER, i) == slot
        counted = (count_from(i) < space.n) & ~(
            count_from(i) == (candidate if own_term_first else -1)
        )
        if formula == ORIGINAL or formula == LEGACY:
            term = minimum(distance, where(owned, second, near)) - near
            if formula == LEGACY:
                tied = (near == second) & (distances(space, search.medoids[slot], i) == near)
                counted = counted & ~tied
        elif formula == O_1 or formula == O_2:
            term = minimum(distance - where(owned, second, near), 0)
        else:
            term = minimum(distance - near, 0)
            if formula != PICK:
                back = where(distance < near, near - second, minimum(distance - second, 0))
                regained = add_in_order(regained, where(counted & owned, back, 0))
        change = add_in_order(change, where(counted, term, 0))
    return (regained + change) + removal if O_2 < formula < LEGACY else change
