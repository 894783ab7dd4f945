# When k-means is the wrong tool: every method on irregular shapes and on elongated groups.
library(cluster)
library(dbscan)
library(factoextra)
library(mclust)

data(multishapes)
set.seed(1)
along <- rnorm(600, 0, 1)
across <- rnorm(600, 0, 0.05) + rep(0:2, 200) / 2
long <- data.frame(x = along + across, y = along - across, shape = rep(1:3, 200))

kNNdistplot(multishapes[, 1:2], k = 4)
abline(h = 0.15, lty = 2)

partitions <- function(rows, k, eps) {
  set.seed(123)
  list(kmeans = kmeans(rows, k, nstart = 25),
       hkmeans = hkmeans(rows, k),
       pam = pam(rows, k),
       fanny = fanny(rows, k, memb.exp = 1.3),
       Mclust = Mclust(rows),
       dbscan = dbscan(rows, eps, minPts = 5))
}
tables <- list(shapes = multishapes, long = long)
fits <- list(shapes = partitions(multishapes[, 1:2], 5, 0.15),
             long = partitions(long[, 1:2], 3, 0.15))
labels_of <- function(fit) if (inherits(fit, "Mclust")) fit$classification else fit$cluster
sapply(names(tables), function(name) {
  sapply(fits[[name]], function(fit) adjustedRandIndex(labels_of(fit), tables[[name]]$shape))
})

mixture <- fits$long$Mclust
summary(mixture)
fviz_mclust(mixture, "BIC")
fviz_mclust(mixture, "uncertainty")
