library(cluster)
raw <- read.csv("customers.csv", row.names = 1)
x <- scale(na.omit(raw)[, 1:3])
for (k in 2:5) {
  fit <- pam(x, k)  # diverges
}
