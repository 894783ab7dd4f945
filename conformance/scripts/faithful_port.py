# Identical to R
import rcluster as rc

raw = rc.read_csv("customers.csv", row_names=1)
x = rc.scale(raw.dropna().iloc[:, :3])
d = rc.dist(x)
groups = rc.cutree(rc.hclust(d, "ward.D2"), 3)
rc.set_seed(7)
wss = [rc.kmeans(x, k, iter_max=10, nstart=3).tot_withinss for k in range(1, 5)]
km = rc.kmeans(x, centers=3, nstart=5)
sil = rc.silhouette(km.cluster, d)
centres = km.fitted()
