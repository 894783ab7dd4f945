"""The result of `hkmeans`."""

from dataclasses import KW_ONLY
from typing import Any, Self

from rcluster._r_objects.saved import Saved
from rcluster._results.base import InR
from rcluster._results.kmeans import Kmeans
from rcluster._results.medoid_partition import DATA
from rcluster._results.trees import Hclust


class Hkmeans(Kmeans):
    """A k-means partition that started from a tree, which it holds as `hclust`, with its `data`.

    Examples
    --------
    >>> rc.hkmeans(rc.data("ruspini"), 4).hclust.method
    'ward.D2'
    """

    _title = "Hierarchical K-means"
    _r_class = ("hkmeans",)
    _components = (*Kmeans._components, DATA, InR("hclust", when=lambda fit: fit.hclust))

    _: KW_ONLY
    hclust: Hclust

    def _without_rows(self) -> Self:
        return super()._without_rows()._with(hclust=None)

    @classmethod
    def _from_r(cls, saved: Saved) -> Self:
        fit = Kmeans._from_r(saved)
        notes: dict[str, Any] = {"rows": fit._rows}
        tree = Hclust._from_r(Saved(saved["hclust"], notes)) if "hclust" in saved else None
        return cls(**fit._fields(), hclust=tree)  # type: ignore[arg-type]
