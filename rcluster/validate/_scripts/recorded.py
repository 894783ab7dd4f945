"""What a run of a script leaves, in either language."""

import hashlib
import struct
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from rcluster._r_objects.values import NULL, RValue
from rcluster._runtime.arrays import Ints

METHODS = ("fitted", "plot", "predict")  # R's generics that are methods of results

_LENGTH = struct.Struct(">I")


@dataclass(frozen=True, eq=False)
class Step:
    """One call that the script itself made."""

    line: int
    name: str  # rcluster's name for the function
    code: str
    lacking: bool = False  # then nothing more is known of it
    arguments: dict[str, RValue] = field(default_factory=dict)  # by rcluster's parameters
    result: RValue = NULL  # in Python, what is compared of it
    error: str | None = None
    warnings: list[str] = field(default_factory=list)
    before: Ints = field(default_factory=lambda: np.zeros(0, np.int32))  # R's ``.Random.seed``
    after: Ints = field(default_factory=lambda: np.zeros(0, np.int32))
    figure: bytes | None = None
    # Only from R:
    written: dict[str, RValue] = field(default_factory=dict)  # each argument's expression
    printout: RValue = NULL
    # Only from Python:
    announced: list[str] = field(default_factory=list)
    makers: dict[str, "Step"] = field(default_factory=dict)  # of the arguments that are results

    @property
    def draws(self) -> bool:
        """Whether it used random numbers."""
        return not np.array_equal(self.before, self.after)


@dataclass(frozen=True, eq=False)
class Statement:
    """One of R's top-level statements, with the calls that were made while it ran."""

    lines: range
    code: RValue
    targets: list[str]  # the variables that it changes
    uses: list[str]
    holds: dict[str, RValue]  # those of its targets that now hold a call's result
    steps: list[Step]


@dataclass
class Run:
    """A script, and all that was recorded of it."""

    name: str
    content: bytes
    steps: list[Step] = field(default_factory=list)
    statements: list[Statement] = field(default_factory=list)
    inputs: dict[str, str] = field(default_factory=dict)  # the hash of each file that it names
    versions: dict[str, str] = field(default_factory=dict)
    seed: int = 1  # with which the stream starts
    failure: str | None = "it did not finish"

    @property
    def hashes(self) -> dict[str, str]:
        """Of the script and its inputs."""
        return {self.name: hash_of(self.content), **self.inputs}


def hash_of(content: bytes) -> str:
    """Return a hash under the name of its algorithm."""
    return f"sha256:{hashlib.sha256(content).hexdigest()}"


def framed(event: bytes) -> bytes:
    """Put the length before an event."""
    return _LENGTH.pack(len(event)) + event


def events_in(content: bytes) -> Iterator[bytes]:
    """Yield the whole events; a script that was stopped may leave part of one more."""
    start = _LENGTH.size
    while start <= len(content):
        stop = start + _LENGTH.unpack_from(content, start - _LENGTH.size)[0]
        if stop <= len(content):
            yield content[start:stop]
        start = stop + _LENGTH.size
