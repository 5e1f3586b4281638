title: Optimizers at one budget
description: |
  Every optimizer starts from the same baseline, on the same split, with 300 calls and the embedded
  360M model as both the answerer and the proposer. There is one repeat, and three seeds on the
  first set. race was developed on the train halves of the first three sets, split again.
  multiconer-en was not run until its design was fixed.
ran_by: the promptlift project
datasets:
  - {dataset: entity-extraction-hard, seeds: [0, 1, 2]}
  - support-classification
  - few-nerd
  - multiconer-en
models: [local/HuggingFaceTB/SmolLM2-360M-Instruct]
techniques: [retrieved-few-shot]
optimizers: [native, mipro, gepa, bootstrap, {algo: race, static: true, name: race --static}, race]
focus: race
repeats: 1
