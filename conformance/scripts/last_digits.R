raw <- read.csv("customers.csv", row.names = 1)
x <- raw[, 1:2] / 10
d <- dist(x)  # diverges
