"""Reading what R's ``saveRDS`` wrote, without R."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from rcluster._r_objects.values import NULL, OPAQUE, RValue, strings

_NUMERIC = {"LGL": "logical", "INT": "integer", "REAL": "double"}
_LATIN1_FLAG = 1 << 2


def read_rds(path: Path) -> RValue:
    """Return the object in an ``.rds`` file. Calls and functions stay opaque: nothing is run."""
    from rdata.parser import parse_data

    content = path.read_bytes()
    try:
        return _value(parse_data(content, extension=".rds").object)
    except Exception as error:  # the parser fails in many ways on a foreign or truncated file
        raise ValueError(
            f"{path} cannot be read as a file from saveRDS ({error}). Some compiled R functions "
            'cannot be: save a clusGap result after gap["FUNcluster"] <- list(NULL).'
        ) from error


def _value(item: Any) -> RValue:
    kind = item.info.type.name
    if kind in _NUMERIC:
        value = RValue(_NUMERIC[kind], np.ma.filled(np.ma.asarray(item.value, np.float64), np.nan))
    elif kind == "STR":
        value = strings(map(_text, item.value))
    elif kind == "VEC":
        value = RValue("list", [_value(element) for element in item.value])
    else:
        return NULL if kind in ("NIL", "NILVALUE") else OPAQUE
    return value.having(dict(_pairs(item.attributes)))


def _pairs(node: Any) -> Iterator[tuple[str, RValue]]:
    while node is not None and node.info.type.name == "LIST":
        symbol = node.tag.referenced_object or node.tag
        yield _text(symbol.value) or "", _value(node.value[0])
        node = node.value[1]


def _text(item: Any) -> str | None:
    encoding = "latin-1" if item.info.gp & _LATIN1_FLAG else "utf-8"
    return None if item.value is None else item.value.decode(encoding, "replace")
