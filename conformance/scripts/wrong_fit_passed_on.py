# The input 'tree' differs. Python's is the result of line 7
import rcluster as rc

raw = rc.read_csv("customers.csv", row_names=1)
x = rc.scale(raw.dropna().iloc[:, :3])
d = rc.dist(x)
single = rc.hclust(d, "single")
ward = rc.hclust(d, "ward.D2")
groups = rc.cutree(single, 3)  # diverges
