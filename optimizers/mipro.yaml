optimizer: mipro
description: DSPy's MIPROv2, a Bayesian search over instructions and sets of demos.
settings:
  validation_share: 0.1  # of the budget, for scoring a leading candidate
  batch_share: 0.02      # of the budget, for one trial
  bootstrap_share: 0.4   # of the budget, spent on demos only if the model gets no row right
  candidates: 6          # instructions, and sets of demos
  max_bootstrapped_demos: 4
  max_labeled_demos: 8
