"""What all the figures share: ggplot2's units, themes and titles."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from numbers import Real
from operator import attrgetter, itemgetter
from typing import Annotated, Any, Literal, TypeAlias

import plotnine
from plotnine import (
    coord_cartesian,
    element_blank,
    element_line,
    element_text,
    labs,
    theme,
    theme_classic,
)

from rcluster._inputs.arguments import choice, pair
from rcluster._inputs.public import public

LINE = 1.204  # plotnine's size for a ggplot2 linewidth of 1
BASE_LINE = 0.423  # and for base R's line of 0.75 points
POINTS_PER_SIZE = 72.27 / 25.4  # ggplot2 sizes are millimetres
_DATA_IN_R = itemgetter("data")
_LINE_TYPES = {
    "blank": "none",
    "solid": "solid",
    "dashed": (0, (4, 4)),
    "dotted": (0, (1, 3)),
    "dotdash": (0, (1, 3, 4, 3)),
    "longdash": (0, (7, 3)),
    "twodash": (0, (2, 2, 6, 2)),
}

Title: TypeAlias = str | Literal[False] | None
Limits: TypeAlias = Annotated[Sequence[float], pair] | None
Legend: TypeAlias = str | tuple[float, float] | None


def public_plot(
    *columns: str, theirs: Callable[[Any], Any] = _DATA_IN_R, underscored: tuple[str, ...] = ()
) -> public:
    """Return the record of a figure of factoextra, of whose data these `columns` are compared."""
    return public("factoextra", None, underscored, 1e-9, columns, attrgetter("data"), theirs)


def plain(text: object) -> str:
    """Keep matplotlib from reading what lies between two dollar signs as mathematics."""
    return str(text).replace("$", r"\$")


def line_type(lty: int | str) -> Any:
    """Return the dashes of one of R's line types: a number, a name, or lengths in hexadecimal."""
    names = list(_LINE_TYPES)
    if isinstance(lty, Real) and lty >= 0:
        return _LINE_TYPES[names[int(lty) and (int(lty) - 1) % 6 + 1]]
    if isinstance(lty, str) and re.fullmatch("([1-9A-Fa-f]{2}){1,4}", lty):
        return 0, tuple(int(digit, 16) for digit in lty)
    return _LINE_TYPES[choice("the line type", lty, names)]


def theme_named(name: str) -> theme | None:
    """Return plotnine's counterpart of one of ggplot2's themes, such as ``theme_bw``."""
    kind = getattr(plotnine, name, None)
    return (
        kind() if isinstance(kind, type) and issubclass(kind, theme) and kind is not theme else None
    )


def publication_theme() -> theme:
    """Return the look of ggpubr's default theme."""
    return theme_classic(base_size=12) + theme(
        axis_text=element_text(color="black", size=12),
        axis_ticks_major=element_line(color="black"),
        legend_position="top",
    )


@dataclass(frozen=True)
class Finish:
    """The titles, theme, legend and limits that factoextra's functions take."""

    title: Title
    xlab: Title
    ylab: Title
    ggtheme: theme
    subtitle: str | None = None
    caption: str | None = None
    legend: Legend = None
    legend_title: str | None = None
    xlim: Limits = None
    ylim: Limits = None

    def parts(self) -> list[Any]:
        """Return what to add to a plot, last of all."""
        titles = {"title": self.title, "x": self.xlab, "y": self.ylab}
        texts = titles | {"subtitle": self.subtitle, "caption": self.caption}
        # All three, or the legend splits.
        texts |= dict.fromkeys(("color", "fill", "shape"), self.legend_title)
        shown = {name: plain(text) for name, text in texts.items() if text not in (None, False)}
        hidden = {f"axis_title_{axis}": element_blank() for axis in "xy" if titles[axis] is False}
        settings: dict[str, Any] = {"axis_ticks_major": element_line(color="black"), **hidden}
        if isinstance(self.legend, str):
            places = ("top", "bottom", "left", "right", "none")
            settings["legend_position"] = choice("legend", self.legend, places)
        elif self.legend is not None:
            settings |= {
                "legend_position": pair("legend", self.legend),
                "legend_justification": "center",
            }
        if not isinstance(self.ggtheme, theme):
            raise TypeError(f"'ggtheme' must be a theme such as theme_bw(), not {self.ggtheme!r}")
        if self.ggtheme.T.is_blank("axis_ticks_major"):
            del settings["axis_ticks_major"]
        parts = [labs(**shown), self.ggtheme + theme(**settings)]
        limits: dict[str, Any] = {"xlim": self.xlim, "ylim": self.ylim}
        return [*parts, coord_cartesian(**limits)] if self.xlim or self.ylim else parts


def base_theme() -> theme:
    """Return the look of R's base graphics: no grid, and a bold title in the middle."""
    return theme_classic(base_size=12) + theme(
        axis_text=element_text(color="black", size=11),
        plot_title=element_text(ha="center", weight="bold"),
        plot_caption=element_text(ha="center", size=12),
    )
