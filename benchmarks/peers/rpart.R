# Times rpart with its defaults, which include 10-fold validation: FILE TARGET RUNS.
library(rpart)
arguments <- commandArgs(trailingOnly = TRUE)
table <- read.csv(arguments[1], na.strings = "", stringsAsFactors = TRUE)
formula <- reformulate(".", make.names(arguments[2]))
invisible(rpart(formula, head(table, 2000)))
times <- numeric(as.integer(arguments[3]))
for (run in seq_along(times)) times[run] <- system.time(tree <- rpart(formula, table))[["elapsed"]]
seconds <- median(times)
actual <- table[[make.names(arguments[2])]]
fit <- if (is.factor(actual)) mean(predict(tree, table, type = "class") == actual) else 1 - mean((predict(tree, table) - actual)^2) / var(actual)
cat(sprintf('{"seconds": %f, "leaves": %d, "fit": %f}\n', seconds, sum(tree$frame$var == "<leaf>"), fit))
