"""From a job to a run: load, plan, search, score and record."""
