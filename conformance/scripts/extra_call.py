# The R script does not make this call
import rcluster as rc

raw = rc.read_csv("customers.csv", row_names=1)
x = rc.scale(raw.dropna().iloc[:, :3])
rc.set_seed(2)
trial = rc.kmeans(x, 2)  # diverges
km = rc.kmeans(x, 3)
