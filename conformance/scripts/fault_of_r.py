# known fault of R
import rcluster as rc

fit = rc.clara(rc.data("votes.repub"), 3, correct_d=True)  # diverges
