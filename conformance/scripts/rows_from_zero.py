# Identical to R
import pandas as pd

import rcluster as rc

x = pd.read_csv("customers.csv")[["age", "visits"]].dropna()
fit = rc.pam(x, 3)
tree = rc.agnes(x)
