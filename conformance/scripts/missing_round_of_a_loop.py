# The Python script does not make this call
import rcluster as rc

raw = rc.read_csv("customers.csv", row_names=1)
x = rc.scale(raw.dropna().iloc[:, :3])
for k in range(2, 5):
    fit = rc.pam(x, k)
