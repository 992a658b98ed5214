# Times one fit with the package's defaults, on one thread: forest|survival FILE. The columns are those of the simulations.
arguments <- commandArgs(trailingOnly = TRUE)
table <- read.csv(arguments[2])
if (arguments[1] == "forest") {
  features <- as.matrix(table[grep("^x", names(table))])
  seconds <- system.time({
    forest <- grf::causal_forest(features, table$y, as.numeric(table$arm == "treated"), num.threads = 1, seed = 1)
    effects <- predict(forest, num.threads = 1)$predictions
  })[["elapsed"]]
  cat(sprintf('{"seconds": %f, "fit": %f}\n', seconds, sqrt(mean((effects - table$effect)^2))))
} else {
  library(survival)
  library(rpart)
  seconds <- system.time(tree <- rpart(Surv(duration, event) ~ ., table))[["elapsed"]]
  risk <- predict(tree, table)
  fit <- concordance(Surv(table$duration, table$event) ~ risk, reverse = TRUE)$concordance
  cat(sprintf('{"seconds": %f, "leaves": %d, "fit": %f}\n', seconds, sum(tree$frame$var == "<leaf>"), fit))
}
