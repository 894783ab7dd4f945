# other columns
import rcluster as rc

raw = rc.read_csv("customers.csv", row_names=1)
fit = rc.pam(raw.iloc[:, 1:3], 2)  # diverges
