# 'nstart' is 25 in R, but 1 in Python
import rcluster as rc

raw = rc.read_csv("customers.csv", row_names=1)
x = rc.scale(raw.dropna().iloc[:, :3])
rc.set_seed(1)


def fit(k):
    return rc.kmeans(x, k)  # diverges


fits = [fit(k) for k in range(2, 5)]
