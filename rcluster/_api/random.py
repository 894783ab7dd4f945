"""R's random numbers."""

import secrets
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from rcluster._inputs.arguments import choice, real_numbers, whole_number
from rcluster._inputs.names import matched
from rcluster._inputs.public import public
from rcluster._r_objects.plain import plain_value
from rcluster._rbase import LARGEST_INTEGER
from rcluster._rbase.deviates import fill_normal, fill_uniform
from rcluster._rbase.sampling import sample_indices
from rcluster._rbase.stream import reseed, stream
from rcluster._rbase.weighted_sampling import sample_weighted
from rcluster._runtime.arrays import Bools, Floats, Ints
from rcluster._runtime.conditions import RWarning, warn
from rcluster._runtime.memory import require_memory

_LARGEST_POPULATION = 4.5e15
_BLOCK = 2**22  # deviates between two chances for Ctrl-C


@public(None)
def set_seed(seed: int | None, sample_kind: str = "Rejection") -> None:
    """Seed the one global stream, as R's ``set.seed`` does.

    The stream feeds `runif`, `rnorm`, `sample`, `sample_int` and every function ported from R.
    numpy's generators are separate.

    Parameters
    ----------
    seed : int or None
        None seeds from the operating system.
    sample_kind : {"Rejection", "Rounding"}
        "Rounding" is how R sampled before version 3.6, in output published before April 2019.

    Examples
    --------
    >>> rc.set_seed(123)
    >>> rc.sample(10)
    array([ 3, 10,  2,  8,  6,  9,  1,  7,  5,  4])
    """
    rounding = choice("sample_kind", sample_kind, ("Rejection", "Rounding")) == "Rounding"
    value = secrets.randbits(31) if seed is None else _checked_seed(seed)
    if rounding:
        warn("non-uniform 'Rounding' sampler used", RWarning)
    stream.seed(value, rounding)


@contextmanager
def own_seed(seed: int) -> Iterator[None]:
    """Seed the stream for a ``with`` block, keeping its sample kind, and then put it back."""
    with stream as state:
        saved = state.copy()
        reseed(_checked_seed(seed))
        try:
            yield
        finally:
            state[:] = saved


@public("stats")
def runif(n: int, min: ArrayLike = 0, max: ArrayLike = 1) -> Floats:
    """Draw uniform deviates, as R's ``runif`` does.

    Parameters
    ----------
    n : int
        How many.
    min, max : float or array-like
        The bounds, recycled to length `n`.

    Returns
    -------
    ndarray of shape (n,)

    Examples
    --------
    >>> rc.set_seed(123)
    >>> rc.runif(3)
    array([0.28757752, 0.78830514, 0.40897692])
    """
    low, high = _recycled(n, min=min, max=matched(max, min, "'min' and 'max'"))
    valid = np.isfinite(low) & np.isfinite(high) & (low <= high)
    with np.errstate(invalid="ignore"):
        return _deviates(fill_uniform, n, low, high - low, valid, drawn=valid & (low < high))


@public("stats")
def rnorm(n: int, mean: ArrayLike = 0, sd: ArrayLike = 1) -> Floats:
    """Draw normal deviates, as R's ``rnorm`` does.

    R fills a matrix by columns, so ``matrix(rnorm(n * p), n)`` is
    ``rnorm(n * p).reshape(n, p, order="F")``.

    Parameters
    ----------
    n : int
        How many.
    mean, sd : float or array-like
        The means and standard deviations, recycled to length `n`.

    Returns
    -------
    ndarray of shape (n,)

    Examples
    --------
    >>> rc.set_seed(123)
    >>> rc.rnorm(3)
    array([-0.56047565, -0.23017749,  1.55870831])
    """
    centre, spread = _recycled(n, mean=mean, sd=matched(sd, mean, "'mean' and 'sd'"))
    valid = ~np.isnan(centre) & np.isfinite(spread) & (spread >= 0)
    drawn = valid & (spread > 0) & np.isfinite(centre)
    return _deviates(fill_normal, n, centre, spread, valid, drawn)


@public("base", "sample.int")
def sample_int(
    n: float, size: int | None = None, replace: bool = False, prob: ArrayLike | None = None
) -> Ints:
    """Draw from the numbers 1 to `n`, as R's ``sample.int`` does.

    Parameters
    ----------
    n : int
        The size of the population.
    size : int, optional
        How many to draw; by default `n`.
    replace : bool
        Whether a number can be drawn again.
    prob : array-like of shape (n,), optional
        Weights, which need not add up to 1.

    Returns
    -------
    ndarray of shape (size,)
        Numbers that count from 1: subtract 1 for ``iloc``.

    Examples
    --------
    >>> rc.set_seed(1)
    >>> rc.sample_int(100, 3)
    array([68, 39,  1])
    """
    population = whole_number("n", n)
    count = population if size is None else size
    if population != n or not 0 <= population <= _LARGEST_POPULATION or population == 0 < count:
        raise ValueError(f"invalid first argument: cannot sample from a population of {n}")
    if count < 0:
        raise ValueError(f"invalid 'size' argument: {size}")
    if count > population and not replace:
        raise ValueError("cannot take a sample larger than the population when 'replace = FALSE'")
    require_memory(8 * count * (2 if replace else 4), f"a sample of {count:,}", "draw fewer")
    weights = None if prob is None else _weights(prob, population, 1 if replace else count)
    with stream as state:
        if weights is None:
            return sample_indices(state, population, count, replace) + 1
        return sample_weighted(state, weights, count, replace) + 1


@public("base")
def sample(
    x: ArrayLike, size: int | None = None, replace: bool = False, prob: ArrayLike | None = None
) -> NDArray[Any]:
    """Draw from the elements of `x`, as R's ``sample`` does.

    Parameters
    ----------
    x : int or array-like of shape (n,)
        The population. As in R, a single number of at least 1 stands for 1 to `x`, even when it
        is the only element of a list.
    size, replace, prob
        As in `sample_int`.

    Returns
    -------
    ndarray of shape (size,)

    Examples
    --------
    >>> rc.set_seed(1)
    >>> rc.sample(["a", "b", "c"], 2).tolist()
    ['a', 'b']
    """
    population, prob = np.atleast_1d(np.asarray(x)), matched(prob, x, "'prob' and 'x'")
    if population.ndim != 1:
        raise ValueError("'x' must be a vector; to draw rows, use x.iloc[sample(len(x), size) - 1]")
    if population.size == 1 and population.dtype.kind in "iuf" and population[0] >= 1:
        return sample_int(population.item(), size, replace, prob)
    return population[sample_int(population.size, size, replace, prob) - 1]


def _numbers_in(rows: pd.DataFrame) -> Floats:
    return rows.select_dtypes("number").to_numpy(np.float64, na_value=np.nan).ravel()


@public("dplyr", ours=_numbers_in, theirs=lambda rows: _numbers_in(plain_value(rows)))
def sample_n(
    tbl: pd.DataFrame, size: int, replace: bool = False, weight: Any = None
) -> pd.DataFrame:
    """Draw rows, as dplyr's ``sample_n`` does. They keep their index.

    Parameters
    ----------
    tbl : pandas.DataFrame
    size : int
    replace : bool
    weight : str or array-like of shape (n,), optional
        The rows' weights, or the column that holds them.

    Returns
    -------
    pandas.DataFrame

    Examples
    --------
    >>> rc.set_seed(123)
    >>> rc.sample_n(rc.data("USArrests"), 2).index.tolist()
    ['New Mexico', 'Iowa']
    """
    if not isinstance(tbl, pd.DataFrame):
        raise TypeError(f"'tbl' must be a pandas frame, not a {type(tbl).__name__}")
    weights = tbl[weight] if isinstance(weight, str) else matched(weight, tbl, "'weight' and 'tbl'")
    return tbl.iloc[sample_int(len(tbl), size, replace, weights) - 1]


def _checked_seed(seed: int) -> int:
    if abs(seed) > LARGEST_INTEGER:
        raise ValueError(f"supplied seed is not a valid integer: {seed} needs more than 31 bits")
    return seed


def _recycled(n: int, **parameters: ArrayLike) -> list[Floats]:
    """Check `n`, and repeat each parameter to that length unless it is a single number."""
    if n < 0:
        raise ValueError(f"invalid arguments: 'n' is {n}")
    require_memory(8 * n, f"{n:,} random numbers", "draw fewer")
    given = (real_numbers(name, values) for name, values in parameters.items())
    return [np.resize(v if v.size else np.nan, n) if v.ndim else v for v in given]


def _deviates(
    fill: Callable[[Ints, Floats], None],
    n: int,
    shift: Floats,
    scale: Floats,
    valid: Bools,
    drawn: Bools,
) -> Floats:
    """Return ``shift + scale * deviate``, spending the stream only where `drawn` holds."""
    all_drawn = drawn.all()
    standard = np.empty(n if all_drawn else np.count_nonzero(np.broadcast_to(drawn, n)))
    with stream as state:
        for start in range(0, standard.size, _BLOCK):
            fill(state, standard[start : start + _BLOCK])
    if all_drawn:
        standard *= scale
        standard += shift
        return standard

    values = np.broadcast_to(np.where(valid, shift, np.nan), n).copy()
    drawn = np.broadcast_to(drawn, n)
    values[drawn] += np.broadcast_to(scale, n)[drawn] * standard
    if np.isnan(values).any():
        warn("NAs produced", RWarning)
    return values


def _weights(prob: ArrayLike, population: int, needed: int) -> Floats:
    weights = real_numbers("prob", prob).ravel()
    if weights.size != population:
        raise ValueError(
            f"incorrect number of probabilities: {weights.size} for {population} items"
        )
    if not np.isfinite(weights).all():
        raise ValueError("NA in probability vector")
    if (weights < 0).any():
        raise ValueError("negative probability")
    if np.count_nonzero(weights) < max(1, needed):
        raise ValueError("too few positive probabilities")
    return weights
