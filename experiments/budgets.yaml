title: Gain against budget
description: |
  race beside the two stock optimizers that add demos, at three budgets, with one seed and one
  repeat, on the embedded 360M model.
ran_by: the promptlift project
datasets: [entity-extraction-hard]
models: [local/HuggingFaceTB/SmolLM2-360M-Instruct]
optimizers: [mipro, bootstrap, race]
budgets: [10, 100, 300]
focus: race
repeats: 1
