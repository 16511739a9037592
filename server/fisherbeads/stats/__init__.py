"""Statistical tests and Bayes factors: arrays in, typed results out."""
