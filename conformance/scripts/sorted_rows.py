# the same rows in another order
import rcluster as rc

raw = rc.read_csv("customers.csv", row_names=1)
x = raw.sort_values("age").iloc[:, :2]
d = rc.dist(x)  # diverges
