optimizer: native
description: The model criticises its prompt from failed rows and rewrites it. The best stays.
settings:
  validation_share: 0.1  # of the budget, for scoring one candidate
  batch_rows: 8          # rows run to find failures for one rewrite
  failures_shown: 4
