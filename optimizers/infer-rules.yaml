optimizer: infer-rules
description: DSPy's InferRules, which adds demos, and rules that it draws from labelled rows.
settings:
  validation_share: 0.1  # of the budget, for scoring one candidate
  candidates: 10         # sets of rules
  rules: 10              # in each set
  rows_shown: 40         # to the proposer
  max_bootstrapped_demos: 4
  max_labeled_demos: 16
