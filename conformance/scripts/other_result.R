library(cluster)
farthest <- function(x, k) list(cluster = cutree(hclust(dist(x), "complete"), k))
gap <- clusGap(USArrests, farthest, 3, B = 2)  # diverges
