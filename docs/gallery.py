"""Write gallery.md and its figures: ``python docs/gallery.py``."""

from pathlib import Path

DOCS = Path(__file__).parent
SETUP = """\
import rcluster as rc
from plotnine import geom_vline, theme_classic, theme_minimal

us = rc.scale(rc.data("USArrests"))
rc.set_seed(123)
km = rc.kmeans(us, 4, nstart=25)
tree = rc.hclust(rc.dist(us), "ward.D2")
"""
FIGURES = {
    "Clusters on principal components": "rc.fviz_cluster(km, us)",
    "Stars and repelled labels": (
        'rc.fviz_cluster(\n    km, us, palette="jco", ellipse_type="euclid", star_plot=True,\n'
        "    repel=True, labelsize=8, ggtheme=theme_minimal(),\n)"
    ),
    "Normal ellipses": (
        'rc.pam(rc.data("iris").iloc[:, :4], 3).plot(geom="point", ellipse_type="norm")'
        " + theme_classic()"
    ),
    "The elbow": (
        'rc.fviz_nbclust(us, rc.kmeans, "wss", nstart=25) + geom_vline(xintercept=4, linetype=2)'
    ),
    "The gap statistic": "rc.clusGap(us, rc.kmeans, 10, B=50, nstart=25).plot()",
    "Silhouette widths": "rc.silhouette(km, data=us).plot()",
    "A dendrogram": 'rc.fviz_dend(rc.hcut(us, 4), rect=True, k_colors="jco", cex=0.5)',
    "A circular dendrogram": 'rc.agnes(us, method="ward").plot(k=4, type="circular", cex=0.5)',
    "A scree plot": "rc.fviz_eig(rc.prcomp(us), addlabels=True)",
    "Dissimilarities": "rc.fviz_dist(rc.dist(us), lab_size=5)",
    "A tree as base R draws it": (
        "tree.plot(hang=-1, cex=0.6) + rc.rect_hclust(tree, 4, border=range(2, 6))"
    ),
    "A tanglegram": 'rc.tanglegram(tree, rc.hclust(rc.dist(us), "average"))',
    "A heatmap": 'rc.heatmap(us, scale="none")',
    "A biplot": "rc.fviz_pca_biplot(rc.prcomp(us), habillage=km.cluster, repel=True)",
    "Contributions": 'rc.fviz_contrib(rc.prcomp(us), "var")',
    "Spanning ellipses": "rc.clusplot(rc.pam(us, 3), color=True, shade=True, labels=4)",
    "Dense shapes and noise": (
        'rc.dbscan(rc.data("multishapes").iloc[:, :2], 0.15).plot(geom="point", ellipse=False)'
    ),
    "Mixtures by BIC": 'rc.fviz_mclust(rc.Mclust(rc.data("iris").iloc[:, :4]), "BIC")',
}
INTRODUCTION = """\
# Gallery

Every `fviz_*` function, and `.plot()` on a result, returns a `plotnine.ggplot` and draws nothing by
itself. Add layers, scales and themes with `+`, combine plots with `|` and `/`, and use `.save()` or
`.show()`. `plot.data` holds the plotted numbers under R's column names. For ggpubr's font and tick
arguments, add a `theme(...)`. What you add takes R's numbers for line types, shapes and colours,
and R's colour names.

| Size | What changes |
|---|---|
| Over 2,000 rows | `fviz_cluster` and `fviz_dend` leave out the labels unless asked for them |
| From 100 labels | In PNG, plain ASCII labels of `fviz_cluster` are set without kerning |
| Over 25 values of k | `fviz_nbclust` and `fviz_gap_stat` number only some |
| Over 10,000 points | They are an image in SVG and PDF, with one style for each cluster |
| Over 1,000 widths | `fviz_silhouette` draws each cluster as one shape |
| Over 60 objects | `fviz_dist` names only some, unless `lab_size` is given |
| Over 400 objects | `fviz_dist` averages blocks of them |

`gallery.py` writes this page.
"""

if __name__ == "__main__":
    names: dict = {}
    exec(SETUP, names)
    page = f"{INTRODUCTION}\n```python\n{SETUP}```\n"
    for title, code in FIGURES.items():
        file = f"figures/{title.lower().replace(' ', '_')}.png"
        eval(code, names).save(DOCS / file, dpi=100, verbose=False)
        page += f"\n## {title}\n\n```python\n{code}\n```\n\n![{title}]({file})\n"
    (DOCS / "gallery.md").write_text(page, encoding="utf-8")
