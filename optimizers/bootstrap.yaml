optimizer: bootstrap
description: DSPy's BootstrapFewShot, the model's own right replies and labelled rows as demos.
settings:
  max_bootstrapped_demos: 4
  max_labeled_demos: 16
