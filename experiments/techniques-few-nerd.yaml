title: The thirteen techniques on Few-NERD
description: |
  Each technique of the literature against the baseline, on the 100 held-out rows of the few-nerd
  preset, with one repeat, on the embedded 360M model.
ran_by: the promptlift project
datasets: [few-nerd]
models: [local/HuggingFaceTB/SmolLM2-360M-Instruct]
techniques: [literature]
repeats: 1
