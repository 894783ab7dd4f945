"""R's ``NbClust``."""

import functools
import math
from typing import Any

import numpy as np
import pandas as pd

from rcluster._algorithms.distance.spaces import Condensed, Space
from rcluster._algorithms.distance.storage import quickest_to_reread, to_condensed
from rcluster._algorithms.kmeans.restarts import Problem
from rcluster._algorithms.quality.indices import INDICES, Ladder
from rcluster._algorithms.quality.votes import BY_DIFFERENCES, GRAPHICAL, TESTED, Vote, vote_of
from rcluster._algorithms.trees.cuts import cut
from rcluster._algorithms.trees.layout import banner_steps
from rcluster._api.dist import METHODS as DISTANCES
from rcluster._api.dist import dissimilarity_of, dist, space_of_rows
from rcluster._api.hclust import METHODS as LINKAGES
from rcluster._api.hclust import hclust
from rcluster._api.kmeans import kmeans_method
from rcluster._api.random import runif
from rcluster._inputs.arguments import choice
from rcluster._inputs.lookalikes import warn_if_distances
from rcluster._inputs.names import Names, matching
from rcluster._inputs.public import public, was_given
from rcluster._inputs.signatures import Count
from rcluster._inputs.table import Table, read_table
from rcluster._inputs.value_checks import check_values
from rcluster._printing.numbers import round_like_r
from rcluster._r_objects.conversion import as_r, by_column_name
from rcluster._r_objects.values import RValue, named_list
from rcluster._rbase import LARGEST_INTEGER
from rcluster._rbase.stream import reseed, stream
from rcluster._results.dissimilarity import Dissimilarity
from rcluster._results.votes import NbClustResult
from rcluster._runtime.arrays import Floats, Ints
from rcluster._runtime.conditions import DiffersFromR, warn, warn_of_repair
from rcluster._runtime.options import settings
from rcluster._runtime.progress import Progress

_NAMES = {name.lower(): name for name in INDICES}
_ONLY_IN_ALLLONG = ("Gap", "Gamma", "Gplus", "Tau")
_FROM_DISTANCES = ("Frey", "McClain", "Cindex", "Silhouette", "Dunn")
_WITH_ACCIDENTS = ("Silhouette", "Cindex", "Duda", "Pseudot2", "Beale")
_WITH_ACCIDENTS_IN_ONE_COLUMN = ("KL", "CH", "Hartigan", "Ratkowsky", "Ball")
_CRITICAL_NAMES = dict(
    zip(
        TESTED,
        ("CritValue_Duda", "CritValue_PseudoT2", "Fvalue_Beale", "CritValue_Gap"),
        strict=True,
    )
)
_RESPELT = {"Pseudot2": "PseudoT2", "Ptbiserial": "PtBiserial"}
_STARS = "*" * 67
_NOTE = """\
*** : The {} index is read from its figure, which plot("{}") of the result draws.
      Look for a knee in the left panel, where more clusters stop bringing a gain;
      it shows as a peak in the differences in the right panel.
"""


def _by_column(result: Any) -> RValue:
    """Part the indices, whose sizes are far apart, so that each is compared on its own scale."""
    whole = as_r(result)
    return named_list(dict(zip(whole.names, map(by_column_name, whole.data), strict=True)))


@public(
    "NbClust",
    tolerance=1e-9,
    slack=1.001e-4,
    ours=_by_column,
    theirs=_by_column,
    repeats_warnings=True,
)
def NbClust(
    data: Any = None,
    diss: Any = None,
    distance: str | None = "euclidean",
    min_nc: Count = 2,
    max_nc: Count = 15,
    method: str | None = None,
    index: str = "all",
    alphaBeale: float = 0.1,
) -> NbClustResult:
    """Let up to 30 indices vote on the number of clusters, as R's ``NbClust`` does.

    For the silhouette, elbow or gap curve of any clusterer, use `nbclust` instead. As in R, this
    prints the votes, and "kmeans" and the gap index reseed the random stream with 1.

    Parameters
    ----------
    data : array-like of shape (n, n_variables)
        It is not scaled. Rows with missing values are left out.
    diss : Dissimilarity, optional
        Distances to use instead of `distance`. Without `data`, only "frey", "mcclain", "cindex",
        "silhouette" and "dunn" can be computed.
    distance : str or None
        A method of `dist`.
    min_nc, max_nc : int
        The range of k.
    method : str
        A method of `hclust`, or "kmeans".
    index : str
        "all"; "alllong", which adds "gap", "gamma", "gplus" and "tau"; or one of the columns of
        ``All_index`` in lower case.
    alphaBeale : float
        The level of Beale's test.

    Returns
    -------
    NbClustResult

    Examples
    --------
    >>> best = rc.NbClust(rc.data("ruspini"), method="kmeans", index="silhouette", max_nc=6)
    >>> best.All_index.idxmax()
    np.int64(4)
    """
    if callable(diss) or callable(method):
        raise TypeError(
            "NbClust lets indices vote; the curve of one clusterer is nbclust(x, rc.kmeans)"
        )
    if method is None:
        raise ValueError('method is NULL: name a method of hclust, such as "ward.D2", or "kmeans"')
    method = choice("method", method, (*LINKAGES, "kmeans"))
    index = choice("index", index, (*_NAMES, "all", "alllong"))
    names = (
        [_NAMES[index]]
        if index in _NAMES
        else [n for n in INDICES if index != "all" or n not in _ONLY_IN_ALLLONG]
    )
    if max_nc - min_nc < (2 if {*names} & {*BY_DIFFERENCES, "Cindex"} else 0):
        raise ValueError(
            "The difference between the minimum and the maximum number of clusters must be at "
            f"least equal to 2, or for some single indices 0; they are {min_nc} and {max_nc}"
        )
    if data is None and (method == "kmeans" or diss is None or names[0] not in _FROM_DISTANCES):
        raise ValueError(
            "Data matrix is needed. From 'diss' alone, only frey, mcclain, cindex, silhouette and "
            "dunn can be computed, and only for a tree"
        )
    if diss is None and distance is None:
        raise ValueError("dissimilarity matrix and distance are both NULL")
    if diss is not None and distance is not None and was_given("distance"):
        raise ValueError("dissimilarity matrix and distance are both not null; pass distance=None")
    if method == "kmeans" and min_nc == 1:
        raise ValueError("Number of clusters must be higher than 2: kmeans needs 'min_nc' above 1")

    table = None if data is None else _complete_rows(data)
    counts = range(min_nc, max_nc + 1)
    with stream:
        ladder, rows = _ladder(table, diss, distance, method, counts)
        votes = _votes(names, ladder, counts, alphaBeale)
        tally = (
            pd.Series([vote.k for vote in votes.values()])
            .value_counts()
            .reindex(counts, fill_value=0)
        )
        best: Any = tally.idxmax() if len(names) > 1 else votes[names[0]].k
        labels = ladder.labels.get(best)
        if method == "kmeans" and table is not None:  # leave the stream where R's last fit does
            last = max_nc - 1 if names[0] in GRAPHICAL else best
            reseed(1)
            kmeans_method().draw(Problem(table.variables), int(last) if last > 0 else 1)
    _announce(votes, tally)
    return _wrapped(votes, counts, None if labels is None else rows.carrying(labels + 1))


def _complete_rows(data: Any) -> Table:
    if isinstance(data, Dissimilarity):
        raise TypeError("'data' must be the rows; pass distances as diss=")
    table = read_table(data, "data")
    warn_if_distances(table, "pass it as diss= if it is")
    if check_values(table, squared=True, name="data"):
        is_complete = table.complete_rows()
        warn(
            "left out for their missing values: "
            f"{table.rows.describe(np.flatnonzero(~is_complete))}"
        )
        table = table.take(np.flatnonzero(is_complete))
    return table


def _ladder(
    table: Table | None, diss: Any, distance: Any, method: str, counts: range
) -> tuple[Ladder, Names]:
    """Make the partitions, also for the k just beyond `counts`, which some indices need."""
    space: Space
    d = None if diss is None else dissimilarity_of(diss, "diss")
    if d is not None and table is not None:
        if d.Size != table.n:
            raise ValueError(
                f"'diss' is between {d.Size} objects, but 'data' has {table.n} complete rows"
            )
        table = table.take(
            np.arange(table.n)[matching(table.rows, d._rows, "The rows of 'data' and 'diss'")]
        )
    rows = table.rows if table is not None else d._rows  # type: ignore[union-attr]
    if counts[-1] >= len(rows) - (method == "kmeans"):
        raise ValueError(f"'max_nc' = {counts[-1]} is too many for {len(rows)} rows")
    if d is None and table is not None:
        distance = choice("distance", distance, DISTANCES)
        space = space_of_rows(table, distance)
        d = None if method == "kmeans" else dist(table, distance)
    else:
        space = Condensed(d.values, d.Size)  # type: ignore[union-attr]
    if d is not None and not np.isfinite(d.values.sum()):
        raise ValueError("some dissimilarities are missing or infinite")
    values = np.zeros((len(rows), 0)) if table is None else np.array(table.variables.T, order="C")
    wanted = range(max(1, counts.start - 1), counts.stop + 1)

    @functools.cache
    def reference() -> Ladder:
        reseed(1)
        line = values.min(axis=0) + np.ptp(values, axis=0) * runif(len(values))[:, None]
        labels = _partitions(line, None, method, wanted[counts.start > 1 :], iter_max=100)
        return Ladder(labels, line, space, np.empty, False, counts[-1])  # type: ignore[arg-type]

    labels = _partitions(values, d, method, wanted)
    distances = functools.partial(to_condensed, space) if d is None else d.values.view
    return Ladder(
        labels,
        values,
        quickest_to_reread(space),
        distances,
        method != "kmeans",
        counts[-1],
        reference,
    ), rows


def _partitions(
    rows: Floats, d: Dissimilarity | None, method: str, counts: range, iter_max: int = 10
) -> dict[int, Ints]:
    if method != "kmeans":
        tree = hclust(dist(rows) if d is None else d, method)
        steps = banner_steps(tree.merge, tree.order - 1)
        return {k: cut(tree.order - 1, steps, k) - 1 for k in counts}
    problem, fitting, found = Problem(rows.T), kmeans_method(iter_max), {}
    for k in counts:
        reseed(1)
        fitting.report(problem, run := fitting.run(problem, fitting.draw(problem, k)))
        found[k] = run.labels.astype(np.int64)
    return found


def _votes(names: list[str], ladder: Ladder, counts: range, alpha: float) -> dict[str, Vote]:
    """Take the votes, and say where R's would differ."""
    votes, changed = {}, []
    doubtful = _WITH_ACCIDENTS + _WITH_ACCIDENTS_IN_ONE_COLUMN * (ladder.p == 1)
    swayed: list[str] = []
    with Progress("NbClust", "indices", len(names)) as progress:
        for name in names:
            ladder.as_in_r = settings.r_faults
            votes[name] = vote_of(name, ladder, counts, alpha)
            if name in doubtful and not settings.r_faults:
                ladder.as_in_r = True
                theirs = vote_of(name, ladder, counts, alpha)
                ours, in_r = (np.round(np.hstack(vote), 4) for vote in (votes[name], theirs))
                changed += [name] * (not np.array_equal(ours, in_r, equal_nan=True))
                swayed += [name] * (not np.array_equal(votes[name].k, theirs.k, equal_nan=True))
            progress.advance(1)
    if changed:
        outcome = f"That changes the vote of {', '.join(swayed)}." if swayed else "No vote changes."
        warn_of_repair(
            f"{', '.join(changed)} follow their definitions. R goes astray on clusters of one row "
            f"or of equal sizes, and on data of one column. {outcome}"
        )
    undefined = [name for name, vote in votes.items() if np.isnan(vote.values).all()]
    if any(np.isnan(votes[name].values).any() for name in votes.keys() & {"Scott", "Friedman"}):
        warn(
            "Indices that need a regular scatter matrix are NA where it is singular; R stops, or "
            "gives rounding noise.",
            DiffersFromR,
        )
    if undefined and len(votes) > 1:
        warn(
            f"{', '.join(undefined)}: undefined for every k, so no vote. R stops, or shifts the "
            "later votes.",
            DiffersFromR,
        )
    if "Tau" in votes and any(
        math.prod(ladder.means_of_pairs(k)[2:]) > LARGEST_INTEGER for k in counts if k > 1
    ):
        warn(
            "Tau is computed, where R's count of comparisons overflows and gives NA.", DiffersFromR
        )
    return votes


def _announce(votes: dict[str, Vote], tally: pd.Series) -> None:
    if "Frey" in votes and np.isnan(votes["Frey"].k):
        print('[1] "Frey index : No clustering structure in this data set"')
    for name in filter(votes.__contains__, GRAPHICAL):
        print(_NOTE.format(name, name.lower()))
    if len(votes) > 1:
        lines = [f"{_STARS} ", f"* Among all indices:{' ' * 48}"]
        lines += [
            f"* {count} proposed {k} as the best number of clusters "
            for k, count in tally.items()
            if count
        ]
        lines += ["", f"{' ' * 19}***** Conclusion *****{' ' * 28}", " "]
        lines += [
            f"* According to the majority rule, the best number of clusters is  {tally.idxmax()} "
        ]
        print("\n".join([*lines, " ", " ", f"{_STARS} "]))


def _wrapped(votes: dict[str, Vote], counts: range, labels: Any) -> NbClustResult:
    def table(columns: dict[str, Any], index: Any) -> Any:
        rounded = [
            [round_like_r(float(value), 4) for value in column] for column in columns.values()
        ]
        if len(votes) == 1:
            return pd.Series(rounded[0], index) if rounded else None
        return pd.DataFrame(np.transpose(rounded), index, list(columns))

    ks, is_graphical = pd.Index(list(counts)), votes.keys() <= {*GRAPHICAL}
    picks = {_RESPELT.get(name, name): vote[2:] for name, vote in votes.items()}
    return NbClustResult(
        table({name: vote.values for name, vote in votes.items()}, ks),
        table({_CRITICAL_NAMES[n]: vote.critical for n, vote in votes.items() if n in TESTED}, ks),
        None if is_graphical else table(picks, pd.Index(["Number_clusters", "Value_Index"])),
        labels,
        pd.DataFrame({name: votes[name].values for name in GRAPHICAL if name in votes}, ks),
    )
