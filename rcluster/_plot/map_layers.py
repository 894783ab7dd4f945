"""Building a map of principal components, one side after the other."""

from collections.abc import Mapping, Sequence
from numbers import Real
from typing import Any, NamedTuple, Self, TypeAlias

import numpy as np
import pandas as pd
from plotnine import (
    aes,
    arrow,
    coord_fixed,
    element_line,
    geom_hline,
    geom_path,
    geom_polygon,
    geom_segment,
    geom_vline,
    ggplot,
    labs,
    scale_alpha,
    scale_shape_manual,
    scale_size,
    theme,
    theme_minimal,
)

from rcluster._algorithms.outlines import OUTLINES
from rcluster._inputs.arguments import choice, real_number
from rcluster._inputs.signatures import checks_types
from rcluster._plot.cluster_layers import centres, outlines
from rcluster._plot.colours import Palette, colour_scales, manual_scale, r_colour, ramp_colours
from rcluster._plot.figure import LINE, POINTS_PER_SIZE, Finish, Legend, Limits, Title, plain
from rcluster._plot.gradients import scale_color_lab, scale_fill_lab
from rcluster._plot.leaves import MOST_DEFAULT_LABELS
from rcluster._plot.map_items import items_of, kept_axes, per_item, selected
from rcluster._plot.points import RASTER_ABOVE, geom_r_point
from rcluster._plot.projection import axis_titles
from rcluster._plot.rplot import RPlot
from rcluster._plot.shapes import default_shapes
from rcluster._plot.text import geom_r_text
from rcluster._results.components import Components
from rcluster._runtime.conditions import warn

Geoms: TypeAlias = str | Sequence[str]
Paint: TypeAlias = Any

_MEASURES = ("cos2", "contrib", "coord", "x", "y")
_ARROW_INCHES = 0.2 / 2.54


class Look(NamedTuple):
    """The keywords that all maps take."""

    gradient_cols: Palette = None
    label: str | Sequence[str] = "all"
    invisible: str | Sequence[str] = "none"
    labelsize: float = 4
    pointsize: float | str = 1.5
    pointshape: int | str | None = None
    arrowsize: float = 0.5
    mean_point: bool = True
    ellipse_type: str = "norm"
    ellipse_level: float = 0.95
    ellipse_alpha: float = 0.1
    axes_linetype: int | str = "dashed"
    legend: Legend = None
    legend_title: str | Mapping[str, str] | None = None
    subtitle: str | None = None
    caption: str | None = None
    xlab: Title = None
    ylab: Title = None
    xlim: Limits = None
    ylim: Limits = None
    ggtheme: theme | None = None


map_look = checks_types(Look)


class Side(NamedTuple):
    """How the rows, or the variables, are to be drawn."""

    of_rows: bool
    geom: Geoms
    colour: Paint
    fill: Paint
    alpha: float | str
    selection: Mapping[str, Any] | None
    groups: Any = None
    has_outlines: bool = False

    @property
    def key(self) -> str:
        """Its name in `label` and `invisible`."""
        return "ind" if self.of_rows else "var"


class Map:
    """The layers and scales so far."""

    def __init__(
        self, fit: Components, axes: Sequence[int], look: Look, repel: bool, palette: Palette
    ) -> None:
        self._fit, self._look, self._repel, self._palette = fit, look, repel, palette
        self._axes = kept_axes(fit, axes)
        if self._axes.size != 2:
            raise ValueError(f"'axes' must name two components, not {self._axes.size}")
        self._data: pd.DataFrame | None = None
        self._items: dict[bool, pd.DataFrame] = {}
        self._parts: list[Any] = []
        self._scaled: dict[str, bool] = {}  # each aesthetic that is mapped: is it to groups?
        self._titles: dict[str, str] = {}
        self._is_circled = False

    def items(self, side: Side) -> pd.DataFrame:
        """Return all the items of one side."""
        if side.of_rows not in self._items:
            shown = (
                side.colour,
                side.fill,
                side.alpha,
                self._look.pointsize,
                *(side.selection or ()),
            )
            uses_cos2 = any(isinstance(each, str) and each == "cos2" for each in shown)
            self._items[side.of_rows] = items_of(self._fit, side.of_rows, self._axes, uses_cos2)
        return self._items[side.of_rows]

    def with_side(self, side: Side, stretch: float = 1, beside: Side | None = None) -> Self:
        """Add the layers of one side, which may be drawn `beside` another."""
        look, items = self._look, self.items(side)
        geoms = {
            choice("geom", name, ("point", "text", "arrow", "none")) for name in _names(side.geom)
        }
        items = items.assign(x=stretch * items["x"], y=stretch * items["y"])
        everything, fixed, mapped = self._painted(side, items)
        shown = selected(everything, side.selection or {})
        self._data = shown[items.columns] if self._data is None else self._data
        if side.key in _names(look.invisible):
            return self
        grouping = next(
            (name for name in ("fill", "color") if name in mapped and self._scaled[name]), None
        )
        shown = shown.assign(
            cluster=shown[mapped[grouping]]
            if grouping
            else pd.Categorical(np.ones(len(shown), int))
        )
        has_shapes = (
            grouping is not None
            and mapped.get("color") == mapped[grouping]
            and look.pointshape is None
            and side.of_rows
        )

        def style(*names: str) -> dict[str, Any]:
            given = {name: fixed[name] for name in names if name in fixed}
            return {
                "mapping": aes(**{name: mapped[name] for name in names if name in mapped}),
                **given,
            }

        def symbols(*names: str) -> dict[str, Any]:
            found = style(*names)
            found["mapping"].update({"shape": mapped["color"]} if has_shapes else {})
            return found if has_shapes else found | {"shape": look.pointshape or 19}

        if "point" in geoms:
            self._parts.append(
                geom_r_point(
                    data=shown,
                    raster=len(shown) > RASTER_ABOVE,
                    **symbols("color", "fill", "size", "alpha"),
                )
            )
        if side.has_outlines:
            self._add_outlines(shown, grouping, mapped, fixed, beside)
        if grouping and side.of_rows and "point" in geoms and look.mean_point:
            means = centres(shown).pipe(
                lambda found: found.assign(**{mapped[grouping]: found["cluster"]})
            )
            size = 2 * (1.5 if isinstance(look.pointsize, str) else look.pointsize)
            own = [
                name for name in ("color", "fill") if mapped.get(name) in (None, mapped[grouping])
            ]
            self._parts.append(geom_r_point(data=means, size=size, **symbols(*own)))
        if "text" in geoms and {"all", side.key} & set(_names(look.label)):
            self._add_names(shown, style("color"))
        if "arrow" in geoms:
            line = style("color", "alpha")
            line["mapping"].update({"x": 0, "y": 0, "xend": "x", "yend": "y"})
            self._parts.append(
                geom_segment(
                    data=shown,
                    size=LINE * look.arrowsize,
                    arrow=arrow(length=_ARROW_INCHES),
                    **line,
                )
            )
        if has_shapes:
            self._parts.append(
                manual_scale(scale_shape_manual, default_shapes(shown["cluster"].nunique()))
            )
            self._titles["shape"] = self._titles["color"]
        return self

    def with_circle(self, colour: str) -> Self:
        """Add the unit circle, if the variables have the variance 1."""
        spreads = self._fit._decomposition().spreads
        self._is_circled = spreads is not None and np.allclose(spreads[spreads > 0], 1)
        if self._is_circled:
            angles = np.linspace(-np.pi, np.pi, 50)
            circle = pd.DataFrame({"x": np.cos(angles), "y": np.sin(angles)})
            self._parts.append(geom_path(data=circle, color=r_colour(colour), size=LINE / 2))
        return self

    def finished(self, title: Title) -> ggplot:
        """Return the figure."""
        look, variances = self._look, self._fit._decomposition().variances
        titles = axis_titles(100 * variances / variances.sum(), self._axes)
        xlab, ylab = (
            own if given is None else given
            for given, own in zip((look.xlab, look.ylab), titles, strict=True)
        )
        line: dict[str, Any] = {"linetype": look.axes_linetype, "size": LINE / 2}
        plot = RPlot(self._data, aes("x", "y"))
        plot += [*self._parts, geom_hline(yintercept=0, **line), geom_vline(xintercept=0, **line)]
        ggtheme = theme_minimal() if look.ggtheme is None else look.ggtheme
        plot += Finish(
            title,
            xlab,
            ylab,
            ggtheme,
            look.subtitle,
            look.caption,
            look.legend,
            None,
            look.xlim,
            look.ylim,
        ).parts()
        given = look.legend_title or {}
        given = (
            dict.fromkeys(self._titles.keys() & {"color", "fill", "shape"}, given)
            if isinstance(given, str)
            else given
        )
        plot += labs(**{name: plain(text) for name, text in (self._titles | dict(given)).items()})
        plot += (
            theme(axis_ticks_major=element_line(color="black")) if look.ggtheme is None else None
        )
        plot += coord_fixed(xlim=look.xlim, ylim=look.ylim) if self._is_circled else None  # type: ignore[arg-type]
        return plot

    def _painted(
        self, side: Side, items: pd.DataFrame
    ) -> tuple[pd.DataFrame, dict[str, Any], dict[str, str]]:
        """Return the items with a column for each paint, the fixed aesthetics, and the mapped."""
        rows = self._fit._rows if side.of_rows else self._fit._schema.names
        has_groups = side.groups is not None and not (
            isinstance(side.groups, str) and side.groups == "none"
        )
        size = (
            self._look.pointsize
            if side.of_rows or not isinstance(self._look.pointsize, str)
            else 1.5
        )
        paints = {
            "color": side.groups if has_groups else side.colour,
            "fill": side.fill,
            "alpha": side.alpha,
            "size": size,
        }
        fixed, mapped = {}, {}
        for name, paint in paints.items():
            if isinstance(paint, str) and paint in _MEASURES:
                mapped[name] = self._titles[name] = paint
            elif isinstance(paint, str | Real):
                fixed[name] = (
                    r_colour(paint) if name in ("color", "fill") else real_number(name, paint)
                )
                continue
            else:
                is_groups = has_groups and name == "color"
                mapped[name] = name
                self._titles[name] = (
                    "Groups" if is_groups else {"color": "Col.", "fill": "Fill."}.get(name, name)
                )
                items = items.assign(**{name: per_item(paint, rows, name, is_groups)})
            self._add_scale(name, items[mapped[name]])
        return items, fixed, mapped

    def _add_scale(self, name: str, values: pd.Series) -> None:
        is_groups = isinstance(values.dtype, pd.CategoricalDtype)
        if self._scaled.setdefault(name, is_groups) != is_groups:
            raise ValueError(
                "one colour scale cannot show both groups and numbers; give the rows' groups as "
                "fill_ind, with pointshape=21"
            )
        if name in ("color", "fill") and is_groups:
            self._parts += colour_scales(self._palette, values.cat.categories)[name == "fill" :][:1]
        elif name in ("color", "fill"):
            scale = scale_color_lab if name == "color" else scale_fill_lab
            self._parts.append(scale(ramp_colours(self._look.gradient_cols)))
        else:
            self._parts.append(
                scale_size(range=(1, 6))
                if name == "size"
                else scale_alpha(limits=(values.min(), values.max()))
            )

    def _add_outlines(
        self,
        shown: pd.DataFrame,
        grouping: str | None,
        mapped: dict[str, str],
        fixed: dict[str, Any],
        beside: Side | None,
    ) -> None:
        look = self._look
        vertices = outlines(
            shown, choice("ellipse_type", look.ellipse_type, OUTLINES), look.ellipse_level
        )
        style: dict[str, Any] = {"alpha": look.ellipse_alpha, "size": LINE / 2}
        if grouping is None:
            colour = fixed.get("color", "#000000")
            self._parts.append(geom_polygon(data=vertices, color=colour, fill=colour, **style))
            return
        is_taken = beside is not None and (
            not isinstance(beside.colour, str) or beside.colour in _MEASURES
        )
        has_border = not is_taken and self._scaled.get("color", True)
        for name in ("fill", "color")[: 1 + has_border]:
            if name not in self._scaled:
                self._add_scale(name, vertices["cluster"])
                self._titles[name] = self._titles[grouping]
        mapping = aes(fill="cluster", color="cluster") if has_border else aes(fill="cluster")
        self._parts.append(geom_polygon(mapping, vertices, **style))

    def _add_names(self, shown: pd.DataFrame, style: dict[str, Any]) -> None:
        if len(shown) > MOST_DEFAULT_LABELS:
            warn(
                f"{len(shown):,} labels are too many to read, so none is drawn; "
                'geom="point" says so'
            )
            return
        style["mapping"].update({"label": "name"})
        size = self._look.labelsize * POINTS_PER_SIZE
        self._parts.append(
            geom_r_text(data=shown, size=size, repel=self._repel, show_legend=False, **style)
        )


def _names(given: str | Sequence[str]) -> list[str]:
    return [given] if isinstance(given, str) else list(given)
