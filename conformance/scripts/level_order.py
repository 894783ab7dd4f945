# among the levels
import pandas as pd

import rcluster as rc

raw = rc.read_csv("customers.csv", row_names=1)
raw["segment"] = pd.Categorical(raw["segment"])
fit = rc.pam(raw[["age", "segment"]], 3)  # diverges
