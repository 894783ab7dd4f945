# From distances to trees, for 32 cars: the metric, the linkage, and comparing two trees.
library(cluster)
library(dendextend)
library(factoextra)

cars <- scale(mtcars[, c("mpg", "disp", "hp", "drat", "wt", "qsec")])
d <- dist(cars)
round(as.matrix(d)[1:3, 1:3], 2)
others <- list(manhattan = dist(cars, "manhattan"), pearson = get_dist(cars, "pearson"))
sapply(others, cor, d)
fviz_dist(d)

trees <- sapply(c("single", "average", "ward.D2"), function(linkage) hclust(d, linkage),
                simplify = FALSE)
sapply(trees, function(tree) cor(d, cophenetic(tree)))
ward <- trees$ward.D2
plot(ward, hang = -1, cex = 0.7)
rect.hclust(ward, 4)

upwards <- agnes(cars, method = "ward")
downwards <- diana(cars)
c(upwards$ac, downwards$dc)
divided <- cutree(as.hclust(downwards), 4)
table(Ward = cutree(ward, 4), diana = divided)

pair <- dendlist(as.dendrogram(ward), as.dendrogram(trees$average))
untangled <- untangle(pair, method = "step1side")
c(entanglement(pair), entanglement(untangled))
cor_cophenetic(pair)
tanglegram(untangled)
