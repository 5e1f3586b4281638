title: Optimizers on a larger model
description: |
  A small check of the order on SmolLM2-1.7B: one set, one seed, one repeat, 100 calls a search, and
  a seeded sample of 60 held-out rows. native and gepa are left out.
ran_by: the promptlift project
datasets: [entity-extraction-hard]
models: [local/HuggingFaceTB/SmolLM2-1.7B-Instruct]
techniques: [retrieved-few-shot]
optimizers: [mipro, bootstrap, race]
budgets: [100]
limit: 60
focus: race
repeats: 1
