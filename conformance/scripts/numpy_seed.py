# Python sets no seed
import numpy as np

import rcluster as rc

raw = rc.read_csv("customers.csv", row_names=1)
x = rc.scale(raw.dropna().iloc[:, :3])
generator = np.random.default_rng(123)
km = rc.kmeans(x, 3)  # diverges
