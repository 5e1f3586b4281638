optimizer: race
description: Reads the rows and the errors, and keeps each change that train rows bear out.
settings:
  validation_rows: 40  # that changes are tested on; a large budget buys more, and a small one fewer
  retrieved_demos: 8
  fixed_demos: 32      # at most
  lead_needed: 1.0     # standard errors, for a change that does not usually help
  patience: 2          # lessons from errors in a row that may come to nothing, for each stage
