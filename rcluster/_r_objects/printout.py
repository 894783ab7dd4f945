"""R's default printing of vectors, matrices and lists of them."""

import numpy as np

from rcluster._printing.matrices import number_matrix
from rcluster._printing.vectors import Limit, named_cells, number_vector, string_vector
from rcluster._r_objects.plain import dimension_names
from rcluster._r_objects.values import RValue


def value_lines(value: RValue, limit: Limit, path: str = "") -> list[str]:
    """Lay out `value`; `path` leads to it from the list that is being printed."""
    if value.kind == "list":
        tags = (f"{path}${name}" for name in value.names)
        parts = zip(tags, value.data, strict=True)
        return [line for tag, part in parts for line in (tag, *value_lines(part, limit, tag), "")]
    if value.kind == "character":
        return string_vector(value.data, quote=True, limit=limit)
    if value.kind == "logical":
        texts = [str(truth).upper() for truth in value.data.astype(bool).tolist()]
        return (
            named_cells(texts, value.names) if value.names else string_vector(texts, False, limit)
        )
    if value.data is None or value.kind == "language":
        return ["NULL"]
    is_whole = value.kind == "integer" and not np.isnan(value.data).any()
    numbers = value.array().astype(np.int64 if is_whole else float)
    rows, columns = dimension_names(value)
    if numbers.ndim == 3:
        layers = (number_matrix(list(layer), None, None, limit) for layer in numbers.T)
        return [line for k, lines in enumerate(layers, 1) for line in (f", , {k}", "", *lines, "")]
    if numbers.ndim == 2:
        return number_matrix(list(numbers.T), rows, columns, limit)
    return number_vector(numbers, value.names or rows, limit)
