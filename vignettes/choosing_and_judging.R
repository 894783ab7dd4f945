# Choosing the number of clusters in Ruspini's points, and judging them.
library(cluster)
library(factoextra)
library(fpc)
library(NbClust)

points <- ruspini

votes <- NbClust(points, min.nc = 2, max.nc = 6, method = "kmeans")
table(votes$Best.nc[1, ])
k <- pamk(points)$nc

fit <- pam(points, k)
widths <- silhouette(fit)
summary(widths)
fviz_silhouette(widths)
clusplot(fit)

d <- dist(points)
rivals <- list(chosen = fit, "one more" = pam(points, k + 1))
sapply(rivals, function(rival) {
  unlist(cluster.stats(d, rival$clustering)[c("dunn", "avg.silwidth", "ch")])
})

fuzzy <- fanny(points, k)
doubtful <- order(apply(fuzzy$membership, 1, max))[1:3]
round(fuzzy$membership[doubtful, ], 2)
