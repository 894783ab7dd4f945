raw <- read.csv("customers.csv", row.names = 1)
raw$segment <- factor(raw$segment, c("online", "retail", "Trade"))
fit <- cluster::pam(raw[, c(2, 4)], 3)  # diverges
