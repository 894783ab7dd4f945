raw <- read.csv("customers.csv", row.names = 1)
x <- raw[order(-raw$age), 1:2]
d <- dist(x)  # diverges
