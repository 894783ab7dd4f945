# 1 of 120 cells, first in row c17 of column visits
import rcluster as rc

raw = rc.read_csv("customers.csv", row_names=1)
raw["visits"] = raw["visits"].fillna(0)
x = rc.scale(raw.iloc[:, :3])  # diverges
