"""A raster geom for very many tiles of few colours."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.colors import to_rgba_array
from matplotlib.image import AxesImage
from plotnine import geom_raster


class geom_r_raster(geom_raster):
    """Unit tiles at whole positions. plotnine's own geom would parse the colour of each."""

    def draw_panel(self, data: pd.DataFrame, panel_params: Any, coord: Any, ax: Any) -> None:
        """Add one image with a pixel for each tile."""
        data = coord.transform(data, panel_params)
        x, y = (data[axis].to_numpy(np.intp) for axis in "xy")
        codes, colours = pd.factorize(data["fill"])
        tiles = to_rgba_array(list(colours))[codes]
        tiles[:, 3] *= data["alpha"].to_numpy()
        pixels = np.zeros((np.ptp(y) + 1, np.ptp(x) + 1, 4), np.uint8)
        pixels[y - y.min(), x - x.min()] = np.rint(255 * tiles)
        extent = x.min() - 0.5, x.max() + 0.5, y.min() - 0.5, y.max() + 0.5
        image = AxesImage(ax, interpolation="none", origin="lower", extent=extent)
        image.set(data=pixels, zorder=self.params["zorder"])
        ax.add_image(image)
