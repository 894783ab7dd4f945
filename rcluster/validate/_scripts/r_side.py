"""Reading the record that `record.R` writes."""

import zlib
from pathlib import Path

import numpy as np

import rcluster
from rcluster._r_objects.plain import call_of
from rcluster._r_objects.rds import parse_rds
from rcluster._r_objects.values import NULL, RValue, numbers, strings
from rcluster.validate._comparison import seed_of
from rcluster.validate._scripts.functions import bound, python_name
from rcluster.validate._scripts.recorded import METHODS, Run, Statement, Step, events_in

_FORMAT = 1


def read_record(path: Path) -> Run:
    """Return the run in a record. Values that R found identical are one object."""
    try:
        start, *events = (parse_rds(zlib.decompress(e)) for e in events_in(path.read_bytes()))
        version = _number(start, "format")
    except (ValueError, zlib.error) as error:
        raise ValueError(f"{path} is not a record that record.R wrote") from error
    if version != _FORMAT:
        raise ValueError(f"{path} is from another version's recorder; record the script again")
    run = Run(_text(start, "script"), _bytes(start["content"]) or b"", seed=_number(start, "seed"))
    run.versions["R"] = _text(start, "version")
    values: dict[float, RValue] = {}
    pending: list[Step] = []
    for event in events:
        match _text(event, "kind"):
            case "value":
                values[_number(event, "number")] = event["value"]
            case "call" | "lacking":
                pending.append(_step(event, values))
                run.steps.append(pending[-1])
            case "statement":
                run.statements.append(_statement(event, values, pending))
                pending = []
            case "input":
                run.inputs.setdefault(_text(event, "path"), _text(event, "hash"))
            case "end":
                run.versions |= {name: each.data[0] for name, each in _items(event["versions"])}
                has_failed = event["error"] is not NULL
                run.failure = (
                    f"line {_number(event, 'line')}: {_text(event, 'error')}"
                    if has_failed
                    else None
                )
    if pending:  # of the statement that failed
        run.statements.append(Statement(range(0), NULL, [], [], {}, pending))
    return run


def _step(event: RValue, values: dict[float, RValue]) -> Step:
    line, in_r = _number(event, "line"), _text(event, "name")
    name = python_name(in_r)
    if _text(event, "kind") == "lacking" or name not in (*rcluster.__all__, *METHODS):
        return Step(line, name, f"{_text(event, 'package')}::{in_r}()", lacking=True)
    call = call_of(event["code"], in_r)
    if call.function.split(":")[-1] != in_r:  # as FUN(X[[i]], ...) in sapply
        names = {"names": strings(["", *event["written"].names])}
        call = call_of(RValue("language", [NULL, *event["written"].data], names), in_r)
    given = [(key, values[n.data[0]]) for key, n in _items(event["arguments"])]
    written = _items(event["written"])
    if (_text(event, "package"), name) == (
        "fpc",
        "dbscan",
    ):  # which its keywords select in rcluster
        given, written = (
            [("x", each[0][1]), ("MinPts", numbers(5)), *each[1:]] for each in (given, written)
        )
    return Step(
        line,
        name,
        str(call),
        arguments=bound(name, given),
        written=bound(name, written),
        result=NULL if event["result"] is NULL else values[_number(event, "result")],
        error=None if event["error"] is NULL else _text(event, "error"),
        warnings=event["warnings"].data,
        before=seed_of(event["before"]),
        after=seed_of(event["after"]),
        figure=_bytes(event["figure"]),
        printout=event["printout"],
    )


def _statement(event: RValue, values: dict[float, RValue], steps: list[Step]) -> Statement:
    first, last = event["lines"].data.astype(int)
    holds = {name: values[number.data[0]] for name, number in _items(event["holds"])}
    return Statement(
        range(first, last + 1),
        event["code"],
        event["targets"].data,
        event["uses"].data,
        holds,
        steps,
    )


def _items(value: RValue) -> list[tuple[str, RValue]]:
    return list(zip(value.names or [""] * len(value.data), value.data, strict=True))


def _text(event: RValue, name: str) -> str:
    return str(event[name].data[0])


def _number(event: RValue, name: str) -> int:
    return int(event[name].data[0])


def _bytes(value: RValue) -> bytes | None:
    return None if value is NULL else value.data.astype(np.uint8).tobytes()
