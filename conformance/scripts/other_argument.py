# 'method' is 'ward.D' in R, but 'ward.D2' in Python
import rcluster as rc

raw = rc.read_csv("customers.csv", row_names=1)
x = rc.scale(raw.dropna().iloc[:, :3])
d = rc.dist(x)
tree = rc.hclust(d, "ward.D2")  # diverges
groups = rc.cutree(tree, 3)
