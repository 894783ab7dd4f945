"""R's colour names, and the palettes that factoextra knows by name.

``colours.csv`` holds the X11 colours as R names them. ``palettes.csv`` holds the colour values of
the journal and other palettes that the ggsci package collects.
"""

import functools
from collections.abc import Mapping, Sequence
from importlib.resources import files
from numbers import Real
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from matplotlib.colors import get_named_colors_mapping, is_color_like, to_hex
from mizani._colors.named_colors import NAMED_COLORS
from mizani.palettes import brewer_pal, hue_pal
from plotnine import scale_color_manual, scale_fill_manual

from rcluster._inputs.arguments import listing

Palette: TypeAlias = str | Sequence[Any] | Mapping[Any, Any] | None

_BREWER = {
    "qual": {"Accent": 8, "Dark2": 8, "Paired": 12, "Pastel1": 9, "Pastel2": 8}
    | {"Set1": 9, "Set2": 8, "Set3": 12},
    "div": dict.fromkeys(
        ("BrBG", "PiYG", "PRGn", "PuOr", "RdBu", "RdGy", "RdYlBu", "RdYlGn", "Spectral"), 11
    ),
    "seq": dict.fromkeys(
        (
            *("Blues", "BuGn", "BuPu", "GnBu", "Greens", "Greys", "Oranges", "OrRd", "PuBu"),
            *("PuBuGn", "PuRd", "Purples", "RdPu", "Reds", "YlGn", "YlGnBu", "YlOrBr", "YlOrRd"),
        ),
        9,
    ),
}
_NUMBERED = ("#000000", "#DF536B", "#61D04F", "#2297E6", "#28E2E5", "#CD0BBC", "#F5C710", "#9E9E9E")
_GAMMA = 2.2


def r_colour(colour: Any) -> str:
    """Return a colour in hexadecimal, reading names as R does: its "green" is not the web's."""
    named = in_r_words(colour)
    if named is None and not is_color_like(colour):
        raise ValueError(f"{colour!r} is not a colour or the name of a palette")
    # An opacity of FF is dropped, since in plotnine it would override a layer's alpha.
    full = to_hex(named or colour, keep_alpha=True)
    return (full[:7] if full.endswith("ff") else full).upper()


def in_r_words(colour: Any) -> str | None:
    """Return the colour if it is one of R's names or numbers, of which 0 is transparent."""
    if isinstance(colour, str) and not colour.isdecimal():
        return _by_r_name(colour)
    if not isinstance(colour, str | Real) or isinstance(colour, bool) or not float(colour) >= 0:
        return None
    return (
        _NUMBERED[(int(float(colour)) - 1) % len(_NUMBERED)] if float(colour) >= 1 else "#FFFFFF00"
    )


def teach_r_names() -> None:
    """Add the names that they lack to matplotlib and mizani, for gradients and themes."""
    for table in (get_named_colors_mapping(), NAMED_COLORS):
        table.update({name: code for name, code in _table("colours").items() if name not in table})


def is_colour(name: str) -> bool:
    """Tell a single colour from the name of a palette; "gray" counts as the colour."""
    return in_r_words(name) is not None or is_color_like(name)


def palette_colours(palette: Palette, labels: pd.Index) -> list[str]:
    """Return one colour for each of `labels`."""
    if isinstance(palette, Mapping | pd.Series):
        by_name = {str(label): colour for label, colour in palette.items()}
        lacking = [label for label in labels if str(label) not in by_name]
        if lacking:
            raise ValueError(f"'palette' has no colour for cluster {listing(lacking)}")
        return [r_colour(by_name[str(label)]) for label in labels]
    k = len(labels)
    palette = "hue" if palette is None else palette
    colours = _named(palette, k) if isinstance(palette, str) else palette
    if len(colours) < k:
        name = f"palette {palette!r}" if isinstance(palette, str) else "'palette'"
        raise ValueError(f"{name} has {len(colours)} colours, too few for {k} clusters")
    return [r_colour(colour) for colour in colours[:k]]


def palette_size(palette: Palette, k: int) -> int:
    """Return how many of `k` things a named palette can colour; any other must colour all."""
    return min(k, len(_named(palette, k))) if isinstance(palette, str) else k


def ramp_colours(colours: Palette) -> list[str]:
    """Return the stops of a gradient. One colour is led up to from white; a palette gives three."""
    if isinstance(colours, str):
        return (
            ["#FFFFFF", r_colour(colours)]
            if is_colour(colours)
            else [*map(r_colour, _named(colours, 3)[:3])]
        )
    stops = [*map(r_colour, colours or ("#132B43", "#56B1F7"))]
    return stops if len(stops) > 1 else ["#FFFFFF", *stops]


def colour_scales(palette: Palette, labels: pd.Index) -> list[Any]:
    """Return the scales for colour and fill; none for the default, so users can add their own."""
    if palette is None:
        return []
    colours = palette_colours(palette, labels)
    return [manual_scale(scale, colours) for scale in (scale_color_manual, scale_fill_manual)]


def manual_scale(kind: Any, values: list[Any]) -> Any:
    """Return a manual scale that can be pickled, which plotnine's own palette prevents."""
    scale = kind(values=values)
    scale.palette = functools.partial(_all_of, values)
    return scale


def _all_of(values: list[Any], _count: int) -> list[Any]:
    return values


def _named(name: str, k: int) -> Sequence[Any]:
    if name in ("hue", "default"):
        return hue_pal()(k)
    if name in ("grey", "gray"):
        levels = np.linspace(0.8**_GAMMA, 0.2**_GAMMA, k) ** (1 / _GAMMA)
        return [(level, level, level) for level in levels]
    for kind, sizes in _BREWER.items():
        if name in sizes:
            return brewer_pal(kind, name)(min(max(k, 3), sizes[name]))  # type: ignore[arg-type]
    return _table("palettes")[name].split() if name in _table("palettes") else [r_colour(name)]


def _by_r_name(name: str) -> str | None:
    return _table("colours").get(name.lower().replace(" ", ""))


@functools.cache
def _table(name: str) -> dict[str, str]:
    lines = files(__package__).joinpath(f"{name}.csv").read_text(encoding="utf-8").splitlines()
    return dict(line.split(",") for line in lines[1:])
