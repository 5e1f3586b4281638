optimizer: race
description: Reads the rows and the errors, and keeps each change that train rows bear out.
settings:
  validation_rows: 32  # that changes are usually tested on
  retrieved_demos: 8
  fixed_demos: 32      # at most
  lead_needed: 1.25    # standard errors, for a change that does not usually help
  patience: 2          # lessons from errors in a row that may come to nothing, for each stage
