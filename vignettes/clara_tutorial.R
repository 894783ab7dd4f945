# CLARA on 500 points: choose k, fit, read the result and plot it.
library(cluster)
library(factoextra)

set.seed(1234)
near <- cbind(rnorm(200, 0, 8), rnorm(200, 0, 8))
far <- cbind(rnorm(300, 50, 8), rnorm(300, 50, 8))
df <- rbind(near, far)
dimnames(df) <- list(paste0("S", 1:500), c("x", "y"))
head(df)

fviz_nbclust(df, clara, method = "silhouette") + theme_classic()

res <- clara(df, 2, samples = 50, pamLike = TRUE)
print(res)

head(cbind(df, cluster = res$cluster), 4)
res$medoids
head(res$clustering, 10)

fviz_cluster(res, palette = c("#00AFBB", "#FC4E07"), ellipse.type = "t", geom = "point",
             pointsize = 1, ggtheme = theme_classic())
