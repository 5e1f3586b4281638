title: The bundled suite on two embedded models
description: |
  Every generated dataset that ships with promptlift, with the task's own instruction and no search.
  Both models are demo-size, and a zero from one of them is a true result.

  Each test is a seeded sample of 30 rows (10 for repair) with one repeat, so the intervals are wide.
ran_by: the promptlift project
models:
  - local/HuggingFaceTB/SmolLM2-135M-Instruct
  - local/HuggingFaceTB/SmolLM2-360M-Instruct
repeats: 1
limit: 30
datasets:
  - entity-extraction-hard
  - support-classification
  - grounded-qa
  - summarization
  - translation
  - instructions
  - structured-output
  - {dataset: agents, technique: react, metrics: [quality, tool_choice]}
  - {dataset: repair, technique: repair, limit: 10}
groups:
  Reading: [entity-extraction-hard, support-classification, grounded-qa]
  Writing: [summarization, translation]
  Form: [instructions, structured-output]
  Agents: [agents, repair]
