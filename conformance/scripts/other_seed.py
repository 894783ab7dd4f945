# The random state differs: R was seeded on line 3, by set.seed(123)
import rcluster as rc

raw = rc.read_csv("customers.csv", row_names=1)
x = rc.scale(raw.dropna().iloc[:, :3])
rc.set_seed(1234)
km = rc.kmeans(x, 3)  # diverges
