# Only last digits differ
import rcluster as rc

raw = rc.read_csv("customers.csv", row_names=1)
x = raw.iloc[:, :2] * 0.1
d = rc.dist(x)  # diverges
