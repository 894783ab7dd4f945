# other code drew random numbers after line 3
import rcluster as rc

raw = rc.read_csv("customers.csv", row_names=1)
x = rc.scale(raw.dropna().iloc[:, :3])
rc.set_seed(5)
km = rc.kmeans(x, 3)  # diverges
