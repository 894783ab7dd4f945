library(cluster)
fit <- clara(votes.repub, 3, correct.d = TRUE)  # diverges
