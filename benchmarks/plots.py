"""Races of building a figure and saving it as a PNG of 640 x 480."""

import io
from collections.abc import Iterator

from plotnine import ggplot, theme_classic

import rcluster as rc
from benchmarks.timing import Race, r_seconds, seconds
from benchmarks.workloads import blobs, tutorial_frame
from rcluster.validate._session import RSession


def save(plot: ggplot) -> None:
    """Render `plot` to a PNG in memory."""
    plot.save(io.BytesIO(), "png", width=6.4, height=4.8, dpi=100, verbose=False)


def saved_in_r(r: RSession, code: str, **data: object) -> float:
    """Time factoextra's `code` and the saving of its figure."""
    r.evaluate("library(factoextra); NULL")
    saving = f"ggsave(tempfile(fileext = '.png'), {code}, width = 6.4, height = 4.8, dpi = 100)"
    return r_seconds(r, saving, **data)


def tutorial_figure(fit: rc.Clara) -> ggplot:
    """Build the tutorial's cluster plot."""
    style = {"palette": ["#00AFBB", "#FC4E07"], "pointsize": 1, "ggtheme": theme_classic()}
    return rc.fviz_cluster(fit, ellipse_type="t", geom="point", **style)


def plots(r: RSession, seed: int) -> Iterator[Race]:
    """Race factoextra, and at sizes beyond it our own tutorial figure; only times are compared."""
    x = tutorial_frame()
    fit = rc.clara(x, 2, samples=50, pamLike=True)
    ours = seconds(lambda: save(rc.fviz_nbclust(x, rc.clara) + theme_classic()))
    theirs = saved_in_r(r, "fviz_nbclust(x, clara) + theme_classic()", x=x)
    yield Race("the tutorial's `fviz_nbclust`, saved", "R", theirs, ours, 1, True)
    unit = seconds(lambda: save(tutorial_figure(fit)))
    style = "palette = c('#00AFBB', '#FC4E07'), pointsize = 1, ggtheme = theme_classic()"
    theirs = saved_in_r(
        r, f"fviz_cluster(fit, ellipse.type = 't', geom = 'point', {style})", fit=fit
    )
    yield Race("the tutorial's `fviz_cluster`, saved", "R", theirs, unit, 1, True)

    fit = rc.clara(blobs(60_000, 10, 5, seed), 5)
    ours = seconds(lambda: save(rc.fviz_cluster(fit, geom="point")))
    theirs = saved_in_r(r, "fviz_cluster(fit, geom = 'point')", fit=fit)
    yield Race("`fviz_cluster`, 60,000 points", "R", theirs, ours, 3, True)

    peer, sil = "12 tutorial figures", rc.silhouette(fit, full=True)
    yield Race(
        "`fviz_silhouette`, 60,000 rows",
        peer,
        12 * unit,
        seconds(lambda: save(sil.plot())),
        1,
        True,
    )
    fit = rc.clara(blobs(1_000_000, 10, 5, seed), 5)
    ours = seconds(lambda: save(rc.fviz_cluster(fit, geom="point")))
    yield Race("`fviz_cluster`, 1,000,000 points", peer, 12 * unit, ours, 1, True)
