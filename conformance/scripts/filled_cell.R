raw <- read.csv("customers.csv", row.names = 1)
raw$visits[is.na(raw$visits)] <- median(raw$visits, na.rm = TRUE)
x <- scale(raw[, 1:3])  # diverges
