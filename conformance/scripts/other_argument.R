library(magrittr)
raw <- read.csv("customers.csv", row.names = 1)
x <- scale(na.omit(raw)[, 1:3])
tree <- x %>%
  dist() %>%
  hclust(method = "ward.D")  # diverges
groups <- cutree(tree, 3)
