raw <- read.csv("customers.csv", row.names = 1)
x <- scale(raw[, 1:2])  # diverges
fit <- cluster::pam(x, 3)
