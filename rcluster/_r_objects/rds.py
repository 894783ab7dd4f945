"""The bytes of R's ``.rds`` files, without R. Reading only parses: nothing in a file is run."""

import gzip
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from rcluster._r_objects.values import NA_INTEGER, NA_REAL, NULL, OPAQUE, RValue, strings

_KINDS = {"LGL": "logical", "INT": "integer", "REAL": "double"}
_TYPES = {kind: name for name, kind in _KINDS.items()}
_LATIN1, _UTF8, _ASCII = 1 << 2, 1 << 3, 1 << 6
_TRUE = RValue("logical", np.ones(1))
_R_3_5_0 = 0x030500  # the first R to read version 3 of the format


def parse_rds(content: bytes) -> RValue:
    """Return the object in an ``.rds`` file; what has no plain form stays opaque."""
    from rdata.parser import parse_data

    try:
        return _value(parse_data(content, extension=".rds").object)
    except Exception as error:  # the parser fails in many ways on a foreign or truncated file
        raise ValueError(str(error) or type(error).__name__) from error


def unparse_rds(value: RValue) -> bytes:
    """Return the ``.rds`` file of `value`, compressed as R's are."""
    from rdata.parser import RData, RExtraInfo, RVersions
    from rdata.unparser import unparse_data

    data = RData(RVersions(3, _R_3_5_0, _R_3_5_0), RExtraInfo("UTF-8"), _item(value))
    return gzip.compress(unparse_data(data), compresslevel=1, mtime=0)


def _value(item: Any) -> RValue:
    item = item.referenced_object or item
    kind = item.info.type.name
    if kind in _KINDS:
        data = np.ma.filled(np.ma.asarray(item.value, np.float64), np.nan)
        value = RValue(_KINDS[kind], np.where(np.isnan(data), np.nan, data))  # R's NA signals
    elif kind == "STR":
        value = RValue("character", [*map(_text, item.value)])
    elif kind == "VEC":
        value = RValue("list", [*map(_value, item.value)])
    elif kind == "LANG":
        names, parts = zip(*_pairs(item), strict=True)
        return RValue("language", list(parts)).having(
            {"names": strings(names if any(names) else None)}
        )
    elif kind in ("SYM", "MISSINGARG"):
        return RValue("symbol", _text(item.value) if kind == "SYM" else "")
    else:
        return NULL if kind in ("NIL", "NILVALUE") else OPAQUE
    return value.having(dict(_pairs(item.attributes)))


def _pairs(node: Any) -> Iterator[tuple[str, RValue]]:
    while node is not None and node.info.type.name in ("LIST", "LANG"):
        yield "" if node.tag is None else _value(node.tag).data, _value(node.value[0])
        node = node.value[1]


def _text(item: Any) -> str | None:
    encoding = "latin-1" if item.info.gp & _LATIN1 else "utf-8"
    return None if item.value is None else item.value.decode(encoding, "replace")


def _item(value: RValue) -> Any:
    data: Any
    if value.kind in ("NULL", "opaque"):
        return _node("NILVALUE")
    if value.kind == "symbol":
        # rdata cannot write the gap in x[, 1]; x[TRUE, 1] means the same.
        return _node("SYM", _characters(value.data)) if value.data else _item(_TRUE)
    if value.kind == "language":
        return _chain("LANG", zip(value.names or [""] * len(value.data), value.data, strict=True))
    if value.kind == "double":
        kind, data = "REAL", np.where(np.isnan(value.data), NA_REAL, value.data)
    elif value.kind in _TYPES:
        kind, data = _TYPES[value.kind], np.nan_to_num(value.data, nan=NA_INTEGER).astype(np.int32)
    elif value.kind == "character":
        kind, data = "STR", [*map(_characters, value.data)]
    else:
        kind, data = "VEC", [*map(_item, value.data)]
    attributes = _chain("LIST", value.attributes.items()) if value.attributes else None
    return _node(kind, data, attributes, is_object="class" in value.attributes)


def _chain(first: str, pairs: Iterable[tuple[str, RValue]]) -> Any:
    """Link named values into one of R's pair lists, whose first node has the type `first`."""
    rest = _node("NILVALUE")
    for place, (name, value) in reversed(list(enumerate(pairs))):
        tag = _item(RValue("symbol", name)) if name else None
        rest = _node("LIST" if place else first, (_item(value), rest), tag=tag)
    return rest


def _characters(text: str | None) -> Any:
    if text is None:
        return _node("CHAR")
    if "\0" in text:
        raise ValueError(f"R cannot hold the text {text!r}, which has a null character")
    return _node("CHAR", text.encode(), flags=_ASCII if text.isascii() else _UTF8)


def _node(
    kind: str,
    value: Any = None,
    attributes: Any = None,
    tag: Any = None,
    is_object: bool = False,
    flags: int = 0,
) -> Any:
    from rdata.parser import RObject, RObjectInfo, RObjectType

    has_attributes, has_tag = attributes is not None, tag is not None
    info = RObjectInfo(RObjectType[kind], is_object, has_attributes, has_tag, flags, 0)
    return RObject(info, value, attributes, tag, None)
