x <- na.omit(read.csv("customers.csv")[, 3:4])
fit <- cluster::pam(x, 3)
tree <- cluster::agnes(x)
