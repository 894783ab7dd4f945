"""The ggplot that every function returns: plotnine's, less some work that changes no pixel."""

from typing import Any

from matplotlib import rc_context
from matplotlib.figure import Figure
from plotnine import element_text, ggplot, guides, theme

from rcluster._plot.legibility import BeforeDrawing, fit_tick_labels
from rcluster._plot.vocabulary import read_as_r

_NO_LAYOUT_ENGINE = {"figure.autolayout": False, "figure.constrained_layout.use": False}


class RPlot(ggplot):
    """A ggplot whose title is left-aligned as in ggplot2, whichever theme is added later."""

    fits_tick_labels = False  # they name rows, and shrink where they would overlap

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.guides = _Guides()

    def draw(self, *, show: bool = False) -> Figure:
        """Draw the plot, aligning the title unless the theme says how to."""
        is_aligned = self.theme.getp(("plot_title", "ha")) is not None
        if not (is_aligned or self.theme.T.is_blank("plot_title")):
            self.theme = self.theme + theme(plot_title=element_text(ha="left"))
        return super().draw(show=show)

    def _build(self) -> None:
        read_as_r(self)
        super()._build()  # type: ignore[no-untyped-call]

    def _draw_layers(self) -> None:
        super()._draw_layers()  # type: ignore[no-untyped-call]
        for axes in self.axs if self.fits_tick_labels else ():
            axes.add_artist(BeforeDrawing(fit_tick_labels))

    def save(self, *args: Any, **kwargs: Any) -> None:
        """Save the plot, with the arguments of ``ggplot.save``."""
        view = self.save_helper(*args, **kwargs)
        with rc_context(self.theme.rcParams | _NO_LAYOUT_ENGINE):
            # A figure that still has its layout engine is rendered twice, once in vain.
            view.figure.get_layout_engine().execute(view.figure)  # type: ignore[union-attr]
            view.figure.set_layout_engine(None)
            view.figure.savefig(**view.kwargs)


class _Guides(guides):
    def _apply_guide_themes(self, gdefs: list[Any]) -> None:
        for guide in gdefs:
            guide.theme.axs = []  # or each would theme every tick of the panels, as the plot will
        super()._apply_guide_themes(gdefs)
