"""Keeping results in R's own files."""

import os
import uuid
from pathlib import Path
from typing import Any

from rcluster._inputs.public import public
from rcluster._r_objects.rds import parse_rds, unparse_rds
from rcluster._r_objects.values import RValue
from rcluster._results.base import Result
from rcluster._results.restoring import restored, stored


@public(None)
def saveRDS(object: Result, file: str | os.PathLike[str], rows: bool = True) -> None:
    """Save a result as an ``.rds`` file, which R opens as its own ``pam``, ``kmeans`` and so on.

    Every later release of rcluster reads it. An existing file is replaced whole, or not at all.

    Parameters
    ----------
    object : result of rcluster
    file : str or path-like
    rows : bool
        If False, leave out all that has an entry for each row. What is left can still `predict`.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> path = pathlib.Path(tempfile.mkdtemp(), "fit.rds")
    >>> rc.saveRDS(rc.pam([0, 1, 2, 10, 11, 12], 2), path, rows=False)
    >>> rc.readRDS(path).predict([3, 9]).tolist()
    [1, 2]
    """
    if not isinstance(object, Result):
        raise TypeError(
            f"saveRDS(object, file) saves a result of rcluster, not a {type(object).__name__}"
        )
    whole = type(object)(**object.__getstate__()) if rows else object._without_rows()
    write_whole(Path(file).expanduser().resolve(), unparse_rds(stored(whole)))


@public(None)
def readRDS(file: str | os.PathLike[str]) -> Any:
    """Read an ``.rds`` file that R or `saveRDS` wrote. It needs no R, and runs nothing.

    Parameters
    ----------
    file : str or path-like

    Returns
    -------
    object
        A result of rcluster for a fit, a tree, distances, a silhouette or components. For plain
        data a frame, a series, an array, a dict or a list; rows without names count from 1.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> path = pathlib.Path(tempfile.mkdtemp(), "d.rds")
    >>> rc.saveRDS(rc.dist([0, 1, 5]), path)
    >>> rc.readRDS(path).values
    array([1., 5., 4.])
    """
    value = read_object(Path(file).expanduser())
    try:
        return restored(value)
    except (ValueError, TypeError) as error:
        raise ValueError(f"{file} cannot be read: {error}") from error


def read_object(path: Path) -> RValue:
    """Return R's object in a file."""
    try:
        return parse_rds(path.read_bytes())
    except ValueError as error:
        raise ValueError(
            f"{path} is not a whole file from saveRDS, or it holds compiled R code ({error}). In "
            "R, drop a function or a plot before saving: gap$FUNcluster <- NULL for clusGap, "
            "fit$clust_plot <- NULL for eclust."
        ) from error


def write_whole(path: Path, content: bytes) -> None:
    """Replace the file at `path`, which keeps its old content if anything fails."""
    if not path.parent.is_dir():
        raise FileNotFoundError(f"{path} cannot be written: there is no folder {path.parent}")
    draft = path.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        with draft.open("xb") as file:
            if path.exists():
                draft.chmod(path.stat().st_mode)
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
