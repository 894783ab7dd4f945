# Identical to R
import rcluster as rc

x = rc.rnorm(60).reshape(30, 2, order="F")
fit = rc.clara(x, 3, rngR=True, sampsize=10)
