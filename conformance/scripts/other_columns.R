raw <- read.csv("customers.csv", row.names = 1)
fit <- cluster::pam(raw[, 1:3], 2)  # diverges
