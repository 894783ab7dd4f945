x <- matrix(rnorm(60), 30)
fit <- cluster::clara(x, 3, rngR = TRUE, sampsize = 10)
