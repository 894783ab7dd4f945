# One whole analysis of the iris flowers: scale, tendency, choose k, three methods, compare.
library(cluster)
library(factoextra)

x <- scale(iris[, -5])
pca <- prcomp(x)
summary(pca)

set.seed(123)
tendency <- get_clust_tendency(x, n = 50, graph = FALSE)
tendency$hopkins_stat

fviz_nbclust(x, hcut)
fviz_eig(pca, addlabels = TRUE)

d <- dist(x)
tree <- hclust(d, "ward.D2")
cor(d, cophenetic(tree))
km <- kmeans(x, 3, nstart = 25)
labels <- list("k-means" = km$cluster, PAM = pam(x, 3)$clustering, Ward = cutree(tree, 3))
fviz_dend(tree, k = 3, rect = TRUE, show_labels = FALSE)
fviz_cluster(km, x, geom = "point")

table(labels[["k-means"]], labels$Ward)
species <- as.integer(iris$Species)
figures <- c("within.cluster.ss", "avg.silwidth", "dunn", "corrected.rand")
sapply(labels, function(found) unlist(fpc::cluster.stats(d, found, species)[figures]))
