optimizer: simba
description: DSPy's SIMBA, which draws demos and rules from the rows where sampled runs disagree.
settings:
  final_share: 0.35  # of the budget, for the closing comparison of its candidates
  candidates: 3      # sampled runs of each row, and new programs at each step
  batch_rows: 32     # at most, in one step
  steps: 8           # at most
  max_demos: 4
