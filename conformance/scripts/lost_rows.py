# 39 rows in R, but 37 in Python; only R has the rows 'c4', 'c9'
import pandas as pd

import rcluster as rc

kept = pd.read_csv("customers.csv", index_col=0).dropna()
x = rc.scale(kept.iloc[:, :3])  # diverges
fit = rc.pam(x, 3)
