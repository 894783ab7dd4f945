library(cluster)

us <- scale(na.omit(USArrests))
set.seed(123)
km <- kmeans(us, 4, nstart = 25)
km
sil <- silhouette(km$cluster, dist(us))
summary(sil)
