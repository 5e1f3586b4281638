title: The reasoning techniques on GSM8K
description: |
  The techniques that are meant for arithmetic against the baseline, on a seeded sample of 50
  held-out rows of the gsm8k preset, with one repeat, on the embedded 360M model.
ran_by: the promptlift project
datasets: [gsm8k]
models: [local/HuggingFaceTB/SmolLM2-360M-Instruct]
techniques:
  - re-reading
  - zero-shot-cot
  - chain-of-draft
  - contrastive-cot
  - plan-and-solve
  - least-to-most
  - program-of-thought
  - self-consistency
limit: 50
repeats: 1
