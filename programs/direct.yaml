technique: direct
description: The task's instruction and the input, in one call. It is the baseline.
stages:
  answer: {}
