raw <- read.csv("customers.csv", row.names = 1)
x <- scale(na.omit(raw)[, 1:3])
set.seed(123)
km <- kmeans(x, 3)  # diverges
