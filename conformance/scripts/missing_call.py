# The Python script does not make this call
import rcluster as rc

raw = rc.read_csv("customers.csv", row_names=1)
fit = rc.pam(raw.iloc[:, :2], 3)
