"""R's dendrograms, which can be flipped and cut into subtrees, and lists of them."""

from collections.abc import Iterator
from typing import Any, Self

import numpy as np
import pandas as pd

from rcluster._algorithms.trees.layout import (
    banner_steps,
    child_nodes,
    leaf_order,
    node_places,
    spans,
    tree_over,
)
from rcluster._inputs.names import Names
from rcluster._printing.calls import Call
from rcluster._printing.numbers import format_number
from rcluster._printing.vectors import Limit
from rcluster._r_objects.conversion import as_r, integers
from rcluster._r_objects.saved import Saved, names_from_r
from rcluster._r_objects.values import RValue, named_list, numbers, strings
from rcluster._results.base import Result, component
from rcluster._results.trees import Hclust, Tree
from rcluster._runtime.arrays import Floats, Ints

_CALL = Call("as.dendrogram", ())


class Dendrogram(Tree):
    """A tree as R's ``dendrogram``: a whole one, one whose nodes were flipped, or a subtree.

    `merge` and `order` count its own leaves from 1, in the order of the input's rows.

    Examples
    --------
    >>> rc.as_dendrogram(rc.hclust(rc.dist([0, 1, 5])))
    'dendrogram' with 2 branches and 3 members total, at height 5
    """

    _r_class = ("dendrogram",)

    _leaf_heights: Floats | None = None  # above 0 in the upper part of a cut

    @classmethod
    def _of(
        cls, merge: Ints, height: Floats, rows: Names, leaf_heights: Floats | None = None
    ) -> Self:
        return cls(merge, height, leaf_order(merge) + 1, rows, leaf_heights, _call=_CALL)

    @property
    def labels(self) -> pd.Index:
        """The leaves from left to right, as values of the input's index."""
        return self._rows.index.take(self.order - 1)

    def _flipped_to(self, merge: Ints) -> Self:
        return self._of(merge, self.height, self._rows, self._leaf_heights)

    @component
    def _steps(self) -> Ints:
        """The row that unites each leaf with the next."""
        return banner_steps(self.merge, self.order - 1)

    def _of_leaves(self, places: Ints) -> Self:
        """Return the tree over the leaves at some rising `places`."""
        steps, objects = self._steps, self.order[places] - 1
        steps = np.maximum.reduceat(steps[: places[-1]], places[:-1])
        kept = np.sort(objects)
        low = None if self._leaf_heights is None else self._leaf_heights[kept]
        return self._of(*tree_over(objects, steps, self.height[steps]), self._rows.take(kept), low)

    def _node_heights(self) -> Floats:
        low = np.zeros(self.order.size) if self._leaf_heights is None else self._leaf_heights
        return np.r_[low, self.height]

    def _as_hclust(self) -> Hclust:
        if self.order.size < 2:
            raise ValueError("this dendrogram is a single leaf")
        return Hclust(self.merge, self.height, self.order, self._rows, None, None, _call=self._call)

    def _to_r(self) -> RValue:
        """Return R's nested lists."""
        heights, n = self._node_heights(), self.order.size
        chosen = np.arange(n) if self._rows.chosen is None else self._rows.chosen
        names = self._rows.or_numbers
        nodes = [
            integers(number + 1).having(
                {
                    "label": strings([name]) if self._rows.is_named else integers(name),
                    "members": integers(1),
                    "height": numbers(height),
                    "leaf": as_r(True),
                }
            )
            for number, name, height in zip(chosen, names, heights, strict=False)
        ]
        first, _, stop = spans(self.merge, self.order - 1).T
        midpoints = node_places(self.merge, self.order.argsort().astype(float))[n:] - first
        for children, *facts in zip(
            child_nodes(self.merge), stop - first, midpoints, heights[n:], strict=True
        ):
            attributes = {
                "members": integers(facts[0]),
                "midpoint": numbers(facts[1]),
                "height": numbers(facts[2]),
            }
            nodes.append(RValue("list", [nodes[child] for child in children], attributes))
        return nodes[-1].having({"class": strings(self._r_class)})

    def _stored_form(self) -> RValue:
        """Return the components of ``hclust``, since nested lists can be too deep to write."""
        parts = {name: as_r(getattr(self, name)) for name in ("merge", "height", "order")}
        return named_list(parts | {"labels": strings(self._rows.or_numbers)}, "hclust")

    def _notes(self) -> dict[str, Any]:
        return {"rows": self._rows, "leaf_heights": self._leaf_heights}

    @classmethod
    def _from_r(cls, saved: Saved) -> Self:
        if saved.notes:
            tree = Hclust._from_r(saved)
            return cls._of(tree.merge, tree.height, tree._rows, saved.notes["leaf_heights"])
        flat = Saved(saved.value if "leaves" in saved else _flattened(saved.value))
        objects = flat.integers("leaves", None)
        heights, depths = (flat.numbers(name, objects.size - 1) for name in ("heights", "depths"))
        in_order = objects.argsort()
        if flat["labels"].kind == "character":
            rows = names_from_r(objects.size, [flat["labels"].data[place] for place in in_order])
        else:
            rows = Names.numbered(int(objects.max())).take(objects[in_order] - 1)
        # By height as far as that keeps children before their parents, and else by depth.
        merge, heights = tree_over(objects, -depths, heights)
        tops = [0.0] * objects.size
        for (left, right), height in zip(
            child_nodes(merge).tolist(), heights.tolist(), strict=True
        ):
            tops.append(max(tops[left], tops[right], height))
        rising = np.argsort(tops[objects.size :], kind="stable")
        merge = np.where(merge > 0, rising.argsort()[np.maximum(merge, 1) - 1] + 1, merge)
        return cls._of(merge[rising], heights[rising], rows)

    def _lines(self, limit: Limit) -> list[str]:
        n, top = self.order.size, format_number(self._node_heights()[-1])
        if n == 1:
            return [f"'dendrogram' leaf '{self._rows.or_numbers[0]}', at height {top} "]
        return [f"'dendrogram' with 2 branches and {n} members total, at height {top} "]


def _flattened(tree: RValue) -> RValue:
    """Return R's nested lists as ``record.R`` writes them: the leaves, and the gaps between."""
    leaves, gaps = [], []
    waiting: list[tuple[RValue, int, bool]] = [(tree, 0, False)]
    while waiting:
        node, depth, is_gap = waiting.pop()
        if is_gap:
            gaps.append((node.attribute("height").data[0], depth))
        elif node.kind == "list":
            left, right = node.data
            waiting += [(right, depth + 1, False), (node, depth, True), (left, depth + 1, False)]
        else:
            leaves.append((node.data[0], node.attribute("label").data[0]))
    columns = [*zip(*leaves, strict=True), *np.reshape(gaps, (-1, 2)).T]
    return named_list(
        dict(zip(("leaves", "labels", "heights", "depths"), map(as_r, columns), strict=True))
    )


def outline(tree: Any) -> RValue:
    """Return what is compared of a dendrogram in either language: its labels, and the gaps."""
    tree = Dendrogram._from_r(Saved(tree)) if isinstance(tree, RValue) else tree
    labels = strings(tree._rows.or_numbers[tree.order - 1])
    return named_list({"leaves": labels, "heights": numbers(tree.height[tree._steps])})


def outlines(trees: Any) -> RValue:
    """Return the `outline` of each of some trees."""
    each = [*map(outline, trees.data if isinstance(trees, RValue) else trees)]
    return named_list({str(number): tree for number, tree in enumerate(each, 1)})


class Dendlist(Result):
    """Some dendrograms, in order. It can be unpacked, and indexed from 0 or by name.

    Attributes
    ----------
    names : tuple of str
        Empty text for a tree that has none.

    Examples
    --------
    >>> tree = rc.hclust(rc.dist([0, 1, 5]))
    >>> first, second = rc.dendlist(one=tree, other=tree)
    """

    _trees: tuple[Dendrogram, ...]
    names: tuple[str, ...]

    def __getitem__(self, key: int | str) -> Dendrogram:
        if isinstance(key, str) and key not in self.names:
            raise KeyError(f"no tree is called {key!r}")
        return self._trees[self.names.index(key) if isinstance(key, str) else key]

    def __iter__(self) -> Iterator[Dendrogram]:
        return iter(self._trees)

    def __len__(self) -> int:
        return len(self._trees)

    def _to_r(self) -> RValue:
        return self._holding([tree._to_r() for tree in self])

    def _stored_form(self) -> RValue:
        return self._holding([tree._stored_form() for tree in self])

    def _holding(self, trees: list[RValue]) -> RValue:
        names = strings(self.names if any(self.names) else None)
        return RValue("list", trees).having({"names": names, "class": strings(["dendlist"])})

    def _lines(self, limit: Limit) -> list[str]:
        tags = (f"${name}" if name else f"[[{i}]]" for i, name in enumerate(self.names, 1))
        lines = [
            line for tag, tree in zip(tags, self, strict=True) for line in (tag, str(tree), "")
        ]
        return [*lines, 'attr(,"class")', '[1] "dendlist"']


class DendrogramCut(Result):
    """A dendrogram in two parts.

    Attributes
    ----------
    upper : Dendrogram
        Its leaves, "Branch 1" and so on, stand for the subtrees.
    lower : tuple of Dendrogram
        The subtrees from left to right. R's ``lower[[1]]`` is ``lower[0]``.

    Examples
    --------
    >>> [part.labels.tolist() for part in rc.cut(rc.hclust(rc.dist([0, 1, 5])), h=2).lower]
    [[2], [0, 1]]
    """

    upper: Dendrogram
    lower: tuple[Dendrogram, ...]

    def _stored_form(self) -> RValue:
        lower = RValue("list", [tree._stored_form() for tree in self.lower])
        return named_list({"upper": self.upper._stored_form(), "lower": lower})

    def _lines(self, limit: Limit) -> list[str]:
        parts = ((f"$lower[[{i}]]", str(tree), "") for i, tree in enumerate(self.lower, 1))
        return [
            "$upper",
            str(self.upper),
            "",
            "$lower",
            *(line for part in parts for line in part),
            "",
        ]
