raw <- read.csv("customers.csv", row.names = 1)
kept <- na.omit(raw)
x <- scale(kept[, 1:3])  # diverges
fit <- cluster::pam(x, 3)
