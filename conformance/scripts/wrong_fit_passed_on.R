raw <- read.csv("customers.csv", row.names = 1)
x <- scale(na.omit(raw)[, 1:3])
d <- dist(x)
single <- hclust(d, "single")
ward <- hclust(d, "ward.D2")
groups <- cutree(ward, 3)  # diverges
