# PAM on a table of numbers, categories and yes-or-no answers, through Gower's coefficient.
library(cluster)
library(factoextra)

set.seed(1)
kind <- rep(1:3, each = 80)
mostly <- function(usual) {
  is_usual <- runif(240) < 0.9
  other <- sample.int(3, 240, TRUE)
  usual[ifelse(is_usual, kind, other)]
}
customers <- data.frame(
  age = round(rnorm(240, c(25, 42, 63)[kind], 6)),
  spend = ceiling(exp(rnorm(240, c(3, 5, 4)[kind], 0.4))),
  channel = factor(mostly(c("app", "web", "shop"))),
  plan = ordered(mostly(c("basic", "premium", "plus")), c("basic", "plus", "premium")),
  complained = runif(240) < 0.05
)
customers$age[seq(1, 240, by = 17)] <- NA

d <- daisy(customers, type = list(logratio = "spend", asymm = "complained"))
summary(d)

widths <- sapply(2:8, function(k) pam(d, k)$silinfo$avg.width)
k <- which.max(widths) + 1
fit <- pam(d, k)

customers[fit$id.med, ]
table(kind, fit$clustering)
fviz_silhouette(fit)
