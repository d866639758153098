# For each line "file,method,minsplit,minbucket,variant" of jobs.csv, prints a line of JSON: the
# unpruned tree, and the cp table of the tree pruned at the usual cp.
library(rpart)

listed <- function(items) paste0("[", paste(items, collapse = ","), "]")
numbers <- function(values) listed(sprintf("%.17g", as.numeric(values)))
by_row <- function(table) listed(if (length(table)) apply(table, 1, numbers))
quoted <- function(words) listed(sprintf('"%s"', words))

jobs <- read.csv("jobs.csv", header = FALSE)
for (job in split(jobs, seq_len(nrow(jobs)))) {
  rows <- read.csv(job[[1]], stringsAsFactors = TRUE, na.strings = "")
  weights <- if (job[[5]] == "weights") rows$w else rep(1, nrow(rows))
  rows$w <- NULL
  for (name in setdiff(names(rows), "y")) {
    if (job[[5]] == "ordered" && is.factor(rows[[name]])) rows[[name]] <- ordered(rows[[name]])
  }
  k <- nlevels(rows$y)
  is_loss <- job[[5]] == "loss"
  parms <- if (is_loss) list(loss = (2 * seq_len(k) - 1) * (1 - diag(k))) else list(split = "gini")
  grow <- function(cp) {
    rpart(y ~ ., rows, weights, method = job[[2]], parms = parms, minsplit = job[[3]],
          minbucket = job[[4]], cp = cp, maxcompete = 0, maxsurrogate = if (is_loss) 0 else 5,
          usesurrogate = 2, maxdepth = 30, xval = 0)
  }
  full <- grow(-1)
  usual <- grow(0.01)
  cat(sprintf(
    '{"ids":%s,"features":%s,"n_surrogates":%s,"split_features":%s,"splits":%s,"sides":%s,',
    numbers(rownames(full$frame)), quoted(full$frame$var), numbers(full$frame$nsurrogate),
    quoted(rownames(full$splits)), by_row(full$splits), by_row(full$csplit)
  ))
  cat(sprintf('"classes":%s,', quoted(if (k) levels(rows$y)[full$frame$yval])))
  cat(sprintf('"ends":%s,"cp_table":%s}\n', numbers(full$where), by_row(usual$cptable)))
}
