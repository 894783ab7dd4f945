# The result differs
import rcluster as rc


def nearest(x, k):
    return rc.cutree(rc.hclust(rc.dist(x), "single"), k)


gap = rc.clusGap(rc.data("USArrests"), nearest, 3, B=2)  # diverges
