"""Results as R's objects that can be stored, and any of R's objects as Python's."""

from typing import Any

from rcluster._r_objects.conversion import integers
from rcluster._r_objects.plain import plain_value
from rcluster._r_objects.saved import Saved
from rcluster._r_objects.values import RValue, named_list, strings
from rcluster._results.base import Called, Result, result_classes
from rcluster._results.notes import from_json, to_json

FORMAT = 1
_ATTRIBUTE = "rcluster"
_SAME_AS_FIT = ("summary.pam", "summary.clara", "summary.agnes", "summary.diana", "summary.fanny")


def stored(result: Result) -> RValue:
    """Return R's object for `result`, with all that R lacks in one attribute."""
    call = {"call": result._call} if isinstance(result, Called) else {}
    notes = result._notes() if _has_reader(type(result)) else result._fields()
    own = {
        "format": integers(FORMAT),
        "class": strings([type(result).__name__]),
        "notes": strings([to_json(notes | call)]),
    }
    return result._stored_form().having({_ATTRIBUTE: named_list(own)})


def restored(value: RValue) -> Any:
    """Return a result if `value` is one, a dict or a list for R's list, and else plain data."""
    own = Saved(value.attribute(_ATTRIBUTE))
    if "format" in own and (version := own.number("format")) > FORMAT:
        raise ValueError(
            f"it has format {version:g}, from a newer rcluster, and this one reads up to format "
            f"{FORMAT}; upgrade rcluster"
        )
    kind = result_classes().get(own.single("class")) if "format" in own else _class_for(value)
    if kind is not None:
        try:
            return kind._from_r(Saved(value, from_json(own.single("notes") or "{}")))
        except (ValueError, TypeError, LookupError, AttributeError) as error:
            raise ValueError(f"it is a damaged {kind.__name__}: {error}") from error
    if value.kind == "NULL":
        return None
    if value.kind != "list" or value.classes not in ([], ["dendlist"]):
        return plain_value(value)
    items = [*map(restored, value.data)]
    is_named = all(value.names) and len(set(value.names)) == len(items)
    return dict(zip(value.names, items, strict=True)) if is_named else items


def _has_reader(kind: type[Result]) -> bool:
    return "_from_r" in vars(kind)


def _class_for(value: RValue) -> type[Result] | None:
    readable = {
        kind._r_class[0]: kind
        for kind in result_classes().values()
        if kind._r_class and _has_reader(kind)
    }
    names = (
        name.removeprefix("summary.") if name in _SAME_AS_FIT else name for name in value.classes
    )
    return next((readable[name] for name in names if name in readable), None)
