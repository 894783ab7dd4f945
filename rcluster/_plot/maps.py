"""The maps of principal components: of the rows, of the variables, and of both."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from plotnine import ggplot

from rcluster._api.components import components_in
from rcluster._plot.colours import Palette
from rcluster._plot.figure import Title, public_plot
from rcluster._plot.map_layers import Geoms, Map, Paint, Side, map_look
from rcluster._results.components import Components

_COMPARED = ("x y", "contrib")
_VARIABLES_REACH = 0.7


@public_plot(*_COMPARED)
def fviz_pca_ind(
    X: Components,
    axes: Sequence[int] = (1, 2),
    geom: Geoms = ("point", "text"),
    geom_ind: Geoms | None = None,
    repel: bool = False,
    habillage: Any = None,
    palette: Palette = None,
    addEllipses: bool = False,
    col_ind: Paint = "black",
    fill_ind: Paint = "white",
    *,
    alpha_ind: float | str = 1,
    select_ind: Mapping[str, Any] | None = None,
    title: Title = "Individuals - PCA",
    **options: Any,
) -> ggplot:
    """Plot the rows on two principal components, as factoextra's ``fviz_pca_ind`` does.

    Parameters
    ----------
    X : result of prcomp, princomp or PCA
    axes : pair of int
        The components, counting from 1.
    geom, geom_ind : str or sequence of str
        Some of "point", "text" and "arrow".
    repel : bool
        Whether to move the names apart.
    habillage : array-like of shape (n,), or a fit
        Groups, which colour the rows.
    palette : str, sequence or dict, optional
        The groups' colours, as in `fviz_cluster`.
    addEllipses : bool
        Whether to outline each group.
    col_ind, fill_ind : optional
        A colour; "cos2", "contrib", "coord", "x" or "y"; a number for each row, even a whole one,
        for a gradient; or a category or text for each row, for groups.
    alpha_ind : float or str
        The opacity, or what it shows, such as "cos2".
    select_ind : dict, optional
        Show only the rows with a ``name`` in a list; with a ``cos2`` of at least so much, or if
        that is above 1 so many of the highest; or so many of the highest in ``contrib``.
    title : str
    **options
        ``gradient_cols``, ``label`` ("all", "none", "ind" or "var"), ``invisible``, ``labelsize``,
        ``pointsize`` (a number, or what it shows), ``pointshape``, ``arrowsize``, ``mean_point``,
        ``ellipse_type``, ``ellipse_level``, ``ellipse_alpha``, ``axes_linetype``; and as in
        `fviz_cluster`, ``legend``, ``legend_title``, ``subtitle``, ``caption``, ``xlab``,
        ``ylab``, ``xlim``, ``ylim`` and ``ggtheme``.

    Returns
    -------
    plotnine.ggplot

    Examples
    --------
    >>> iris = rc.data("iris")
    >>> figure = rc.fviz_pca_ind(rc.PCA(iris.iloc[:, :4]), habillage=iris["Species"], geom="point")
    >>> figure.data.columns.tolist()
    ['name', 'x', 'y', 'coord', 'cos2', 'contrib']
    """
    rows = Side(
        True,
        geom if geom_ind is None else geom_ind,
        col_ind,
        fill_ind,
        alpha_ind,
        select_ind,
        habillage,
        addEllipses,
    )
    figure = Map(components_in(X, "X"), axes, map_look(**options), repel, palette)
    return figure.with_side(rows).finished(title)


@public_plot(*_COMPARED)
def fviz_pca_var(
    X: Components,
    axes: Sequence[int] = (1, 2),
    geom: Geoms = ("arrow", "text"),
    geom_var: Geoms | None = None,
    repel: bool = False,
    col_var: Paint = "black",
    fill_var: Paint = "white",
    alpha_var: float | str = 1,
    *,
    col_circle: str = "grey70",
    select_var: Mapping[str, Any] | None = None,
    palette: Palette = None,
    title: Title = "Variables - PCA",
    **options: Any,
) -> ggplot:
    """Plot the variables on two principal components, as factoextra's ``fviz_pca_var`` does.

    Parameters
    ----------
    X : result of prcomp, princomp or PCA
    axes, geom, geom_var, repel, col_var, fill_var, alpha_var, select_var, palette, title, **options
        As for the rows in `fviz_pca_ind`.
    col_circle : str
        Of the unit circle, which is drawn if the variables were scaled.

    Returns
    -------
    plotnine.ggplot

    Examples
    --------
    >>> figure = rc.fviz_pca_var(rc.PCA(rc.data("USArrests")), col_var="contrib", repel=True)
    >>> figure.data["contrib"].round().tolist()
    [26.0, 25.0, 27.0, 22.0]
    """
    variables = Side(
        False, geom if geom_var is None else geom_var, col_var, fill_var, alpha_var, select_var
    )
    figure = Map(components_in(X, "X"), axes, map_look(**options), repel, palette)
    return figure.with_side(variables).with_circle(col_circle).finished(title)


@public_plot(*_COMPARED)
def fviz_pca_biplot(
    X: Components,
    axes: Sequence[int] = (1, 2),
    geom: Geoms = ("point", "text"),
    geom_ind: Geoms | None = None,
    geom_var: Geoms = ("arrow", "text"),
    col_ind: Paint = "black",
    fill_ind: Paint = "white",
    col_var: Paint = "steelblue",
    fill_var: Paint = "white",
    *,
    repel: bool = False,
    habillage: Any = None,
    palette: Palette = None,
    addEllipses: bool = False,
    title: Title = "PCA - Biplot",
    alpha_ind: float | str = 1,
    alpha_var: float | str = 1,
    select_ind: Mapping[str, Any] | None = None,
    select_var: Mapping[str, Any] | None = None,
    **options: Any,
) -> ggplot:
    """Plot the rows and the variables together, as factoextra's ``fviz_pca_biplot`` does.

    The variables are stretched to the range of the rows.

    Parameters
    ----------
    X : result of prcomp, princomp or PCA
    **options
        These, and all other arguments, are those of `fviz_pca_ind` and `fviz_pca_var`.

    Returns
    -------
    plotnine.ggplot

    Examples
    --------
    >>> len(rc.fviz_pca_biplot(rc.prcomp(rc.data("USArrests"), scale_=True), label="var").data)
    50
    """
    rows = Side(
        True,
        geom if geom_ind is None else geom_ind,
        col_ind,
        fill_ind,
        alpha_ind,
        select_ind,
        habillage,
        addEllipses,
    )
    variables = Side(False, geom_var, col_var, fill_var, alpha_var, select_var)
    figure = Map(components_in(X, "X"), axes, map_look(**options), repel, palette)
    of_rows, of_variables = (
        np.ptp(figure.items(side)[["x", "y"]].to_numpy(), axis=0) for side in (rows, variables)
    )
    stretch = _VARIABLES_REACH * np.min(
        of_rows / np.where(of_variables, of_variables, np.nan),
        where=of_variables > 0,
        initial=np.inf,
    )
    return figure.with_side(rows, beside=variables).with_side(variables, stretch).finished(title)
