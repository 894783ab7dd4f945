"""The part of a result that its function's record says is compared."""

from typing import Any

import numpy as np
import pandas as pd

from rcluster._inputs.public import public
from rcluster._r_objects.conversion import as_r
from rcluster._r_objects.values import NULL, RValue, named_list, numbers


def our_view(record: public, result: Any) -> RValue:
    """Return what is compared of rcluster's result."""
    value = result if record.ours is None else record.ours(result)
    return view(record, value) if record.compared else as_r(value)


def their_view(record: public, value: RValue, ours: RValue) -> RValue:
    """Return what is compared of R's object. An array has no attributes, so it asks for none."""
    value = value if record.theirs is None else as_r(record.theirs(value))
    value = value if record.leftovers is None else record.leftovers(value, ours)
    if record.ours is not None and not record.compared and not ours.attributes:
        return ours if ours is NULL else RValue(value.kind, value.data)
    return view(record, value)


def view(record: public, value: Any) -> RValue:
    """Return what is compared of a result, or of R's object."""
    if not record.compared:
        return value
    groups = (group.split() for group in record.compared)
    found = {paths[0]: np.concatenate([_at(value, path) for path in paths]) for paths in groups}
    return named_list({name: numbers(values) for name, values in found.items()})


def _at(value: Any, path: str) -> Any:
    """Return the numbers at `path`, or none if there is no such component."""
    for name in path.split("$"):
        if isinstance(value, RValue):
            is_short = name == "cluster" and name not in value.names  # which R's `$` completes
            value = value.get("clustering" if is_short else name)
        elif isinstance(value, pd.DataFrame):
            value = value.get(name)
        else:
            value = getattr(value, name.replace(".", "_"), None)
    value = value.data if isinstance(value, RValue) else value
    return numbers([] if value is None else value).data
