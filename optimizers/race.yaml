optimizer: race
description: Demos, technique, decoding and instruction in one search that drops losers early.
settings:
  validation_share: 0.16  # of the budget: the rows that finalists are run on
  opening_share: 0.5      # of the calls, for choosing the shape of the prompt
  refinement_share: 0.75  # of the calls then left, for variations on that shape
  patience: 2             # later heats in a row that may keep nothing, for each stage
  fixed_demos: 32
  retrieved_demos: 8
  drop_margin: 1.3        # standard errors behind the best, past which a candidate drops out
  tie_margin: 0.5         # standard errors, within which the shorter prompt wins
