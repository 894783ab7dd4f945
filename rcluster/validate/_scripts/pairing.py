"""Pairing the calls of two scripts, and judging each pair."""

import difflib
import hashlib
from collections.abc import Iterator

import numpy as np

from rcluster._r_objects.values import NUMERIC_KINDS, RValue
from rcluster.validate._scripts.causes import argument_differences, result_differences
from rcluster.validate._scripts.findings import Finding, Status, judged
from rcluster.validate._scripts.functions import SEEDING, is_only_drawn, record_for
from rcluster.validate._scripts.recorded import Run, Step

_Pair = tuple[Step | None, Step | None]  # R's call, and Python's

_PROJECTIONS = ("PCA", "cmdscale", "prcomp", "princomp")  # their last digits are LAPACK's


def paired_findings(in_r: Run, here: Run) -> list[Finding]:
    """Judge every call of both scripts, in the order in which they were made."""
    theirs, ours = ([step for step in run.steps if step.name != SEEDING] for run in (in_r, here))
    pairs = list(_aligned(theirs, ours))
    findings: list[Finding] = []
    projection: Step | None = None  # the latest that agreed
    for place, (r_step, step) in enumerate(pairs):
        if r_step is not None and r_step.lacking:
            status, cause = Status.LACKING, ""
        elif r_step is not None:
            step = step or _twin(r_step, ours)
            status, cause = _judged(r_step, step, in_r, here)
            if projection and step and status == Status.DIFFERS:
                status, cause = _after(projection, r_step, step, in_r, here) or (status, cause)
            if r_step.name in _PROJECTIONS and status.agrees:
                projection = r_step
        elif step is not None and (
            _twin_in_r(step, theirs) or _only_moves_the_stream(step, pairs[place + 1 :])
        ):
            continue
        else:
            status, cause = _absent(Status.EXTRA, "R", in_r)
        findings.append(
            Finding(
                status,
                cause,
                r_step.line if r_step else None,
                r_step.code if r_step else "",
                step.line if step else None,
                step.code if step else "",
                (r_step.figure if r_step else None, step.figure if step else None),
            )
        )
    return findings


def _aligned(theirs: list[Step], ours: list[Step], by_arguments: bool = True) -> Iterator[_Pair]:
    """Pair calls with the same plain arguments first, and between those, calls of one function."""
    r_keys, keys = [
        [_key(step) if by_arguments else step.name for step in steps] for steps in (theirs, ours)
    ]
    for kind, *bounds in difflib.SequenceMatcher(None, r_keys, keys, autojunk=False).get_opcodes():
        left, right = theirs[slice(*bounds[:2])], ours[slice(*bounds[2:])]
        if kind == "equal":
            yield from zip(left, right, strict=True)
        elif by_arguments:
            yield from _aligned(left, right, by_arguments=False)
        else:
            yield from [*((step, None) for step in left), *((None, step) for step in right)]


def _key(step: Step) -> str:
    def digest(value: RValue) -> str:
        if value.kind in NUMERIC_KINDS:
            return hashlib.sha256(value.data).hexdigest() if value.data.size == 1 else ""
        return str(value.data) if value.kind == "character" else ""

    return f"{step.name} {sorted((name, digest(value)) for name, value in step.arguments.items())}"


def _agree(r_step: Step, step: Step) -> bool:
    if r_step.name != step.name or r_step.lacking or r_step.error or step.error:
        return False
    return not result_differences(step, r_step.result) and not any(
        argument_differences(r_step, step, True)
    )


def _twin(r_step: Step, ours: list[Step]) -> Step | None:
    """Find the same call elsewhere: a port may reorder calls, or make a repeated one only once."""
    return next((step for step in ours if _agree(r_step, step)), None)


def _twin_in_r(step: Step, theirs: list[Step]) -> bool:
    return any(_agree(r_step, step) for r_step in theirs)


def _only_moves_the_stream(step: Step, later: list[_Pair]) -> bool:
    """Tell whether a ``runif`` stands for numbers that R drew outside the recorded calls."""
    are_in_step = (np.array_equal(a.before, b.before) for a, b in later if a and b and a.draws)
    return step.name == "runif" and next(are_in_step, False)


def _absent(status: Status, side: str, run: Run) -> tuple[Status, str]:
    if run.failure:
        return Status.UNCHECKED, f"The {side} script stopped without making this call."
    return status, f"The {side} script does not make this call."


def _after(
    projection: Step, r_step: Step, step: Step, in_r: Run, here: Run
) -> tuple[Status, str] | None:
    """Judge again a call whose input differs only as the coordinates from `projection` may."""
    tolerance = record_for(projection.name).tolerance
    if not any(argument_differences(r_step, step, True)):
        return None
    status, cause = _judged(r_step, step, in_r, here, tolerance)
    source = f"{projection.name} on R line {projection.line}"
    return status, cause or f"To within {tolerance:g}, as are the coordinates from {source}."


def _judged(
    r_step: Step, step: Step | None, in_r: Run, here: Run, tolerance: float = 0
) -> tuple[Status, str]:
    if step is None:
        return _absent(Status.MISSING, "Python", here)
    errors = {"R": r_step.error, "Python": step.error}
    refusals = [f"Only {side} refuses the call: {error}" for side, error in errors.items() if error]
    results = "" if refusals else result_differences(step, r_step.result, tolerance)
    for cause in argument_differences(r_step, step, not results and not refusals, tolerance):
        return Status.DIFFERS, cause
    if (r_step.draws or step.draws) and not np.array_equal(r_step.before, step.before):
        histories = f"R {_history(r_step, in_r)}; Python {_history(step, here)}"
        return Status.DIFFERS, f"The random state differs: {histories}."
    if len(refusals) == 2:
        return Status.SAME, f"Both refuse the call: {step.error}"
    if is_only_drawn(step.name) and not refusals:
        return Status.DRAWN, ""
    return judged(
        refusals[0] if refusals else results and f"The result differs. {results}", step.announced
    )


def _history(step: Step, run: Run) -> str:
    """Say what last set or moved the stream before `step`."""
    earlier = [s for s in run.steps[: run.steps.index(step)] if s.name == SEEDING or s.draws]
    seedings = [s for s in earlier if s.name == SEEDING]
    text = (
        f"was seeded on line {seedings[-1].line}, by {seedings[-1].code}"
        if seedings
        else "sets no seed"
    )
    if earlier and not np.array_equal(earlier[-1].after, step.before):
        return f"{text}, and other code drew random numbers after line {earlier[-1].line}"
    return (
        text
        if earlier[-1:] == seedings[-1:]
        else f"{text}, and last drew on line {earlier[-1].line}"
    )
