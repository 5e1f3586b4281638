optimizer: gepa
description: DSPy's GEPA, which evolves instructions by reflecting on the graders' reasons.
settings:
  validation_share: 0.08  # of the budget, for scoring one accepted candidate
  reflection_rows: 3
