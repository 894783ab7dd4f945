# Principal components of 32 cars, and clusters in the plane of the first two.
library(factoextra)

pca <- prcomp(mtcars, scale. = TRUE)
round(head(get_eigenvalue(pca), 3), 1)
fviz_eig(pca, addlabels = TRUE)

round(get_pca_var(pca)$contrib[, 1:2], 1)
fviz_pca_var(pca, col.var = "contrib")
fviz_contrib(pca, "var", axes = 2)

plane <- pca$x[, 1:2]
fit <- hkmeans(plane, 4)
round(aggregate(mtcars[c("mpg", "hp", "wt", "gear")], list(cluster = fit$cluster), mean), 1)
fviz_pca_biplot(pca, habillage = fit$cluster, repel = TRUE)

scaled <- cmdscale(dist(scale(mtcars)))
max(abs(abs(scaled) - abs(plane))) < 1e-10
