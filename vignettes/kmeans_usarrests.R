# k-means on arrests in the US states: scale, choose k, fit and describe the clusters.
library(cluster)
library(factoextra)

us <- scale(na.omit(USArrests))

set.seed(123)
fviz_nbclust(us, kmeans, method = "wss", nstart = 25)
fviz_nbclust(us, kmeans, method = "silhouette", nstart = 25)
gap <- clusGap(us, kmeans, nstart = 25, K.max = 10, B = 50)
print(gap, method = "globalmax")
fviz_gap_stat(gap)

set.seed(123)
km <- kmeans(us, 4, nstart = 25)
print(km)
round(aggregate(USArrests, by = list(cluster = km$cluster), mean), 1)
fviz_cluster(km, data = us, palette = "jco", repel = TRUE, labelsize = 8)
