"""The classic data sets, as CSV files beside this module."""

from importlib.resources import files

import numpy as np
import pandas as pd

from rcluster._api.random import own_seed, rnorm, runif
from rcluster._inputs.public import public

_NAMED_ROWS = ("USArrests", "ruspini", "faithful", "mtcars", "agriculture", "votes.repub")
NAMES = (*_NAMED_ROWS, "iris", "xclara", "flower", "multishapes")
_FACTORS = {"iris": ("Species",), "flower": ("V1", "V2", "V3", "V4", "V5", "V6")}
_ORDERED = ("V5", "V6")


@public(None)
def data(name: str) -> pd.DataFrame:
    """Load a classic data set, with the row names and column types that it has in R.

    ===========  ===========================================================================
    USArrests    Arrests in the US states in 1973. World Almanac and Book of Facts 1975 and
                 Statistical Abstracts of the United States 1975, through McNeil (1977)
    iris         Iris flowers, measured by Anderson (1935) and published by Fisher (1936)
    ruspini      Four groups of points in the plane. Ruspini (1970)
    xclara       Three groups of 3,000 points. Struyf, Hubert and Rousseeuw (1996)
    faithful     Eruptions of the Old Faithful geyser. Härdle (1991); see also Azzalini and
                 Bowman (1990)
    mtcars       Road tests from Motor Trend, 1974, through Henderson and Velleman (1981)
    agriculture  Income and farm work in the European Union in 1993. Eurostat (1994)
    votes.repub  Republican shares of presidential votes, 1856 to 1976. Peterson (1973) and
                 Scammon, American Votes 12
    flower       Traits of 18 garden flowers. Struyf, Hubert and Rousseeuw (1996)
    multishapes  Rings, bars, a blob and noise, drawn afresh with the numbers of factoextra's
                 (Kassambara and Mundt)
    ===========  ===========================================================================

    Parameters
    ----------
    name : str
        The name in R.

    Returns
    -------
    pandas.DataFrame

    Examples
    --------
    >>> rc.data("USArrests").loc["Alabama"].tolist()
    [13.2, 236.0, 58.0, 21.2]
    """
    if name not in NAMES:
        raise ValueError(f"there is no data set {name!r}; choose from {', '.join(NAMES)}")
    if name == "multishapes":
        return _multishapes()
    with files(__name__).joinpath(f"{name}.csv").open(encoding="utf-8") as file:
        frame = pd.read_csv(file, dtype=str)  # its own parser can be an ulp off
    if name in _NAMED_ROWS:
        frame = frame.set_index("row").rename_axis(None)
    for column, texts in frame.items():
        if column in _FACTORS.get(name, ()):
            levels = sorted(set(texts), key=lambda text: text.zfill(2))
            frame[column] = pd.Categorical(texts, levels, ordered=column in _ORDERED)
        else:
            has_decimals = texts.str.contains(".", regex=False).any()
            frame[column] = texts.astype(float if has_decimals else int)
    return frame


def _multishapes() -> pd.DataFrame:
    with own_seed(1234):
        a, b = rnorm(400), rnorm(400)
        ring = np.array([each / np.sqrt(a * a + b * b) + rnorm(400, 0, 0.1) for each in (a, b)])
        bars = [[runif(100, -1.5, 0), rnorm(100, height, 0.1)] for height in (-2, -3)]
        blob = [rnorm(50, 1, 0.1), rnorm(50, -2.5, 0.1)]
        noise = [runif(50, -1.5, 1.5), rnorm(50, -1, 1)]
    x, y = np.hstack([ring, ring / 2.5, *bars, noise, blob])
    return pd.DataFrame(
        {"x": x, "y": y, "shape": np.repeat(np.arange(1.0, 7), [400, 400, 100, 100, 50, 50])}
    )
