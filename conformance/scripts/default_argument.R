raw <- read.csv("customers.csv", row.names = 1)
x <- scale(na.omit(raw)[, 1:3])
set.seed(1)
fit <- function(k) {
  kmeans(x, k, nstart = 25)  # diverges
}
fits <- purrr::map(2:4, fit)
