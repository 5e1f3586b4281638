technique: chain-of-note
description: >-
  Writes a note on the relevance of each passage of the input, then answers from the useful ones.
  Prompted, where the paper mainly fine-tunes.
paper: Yu et al. 2023, arXiv:2311.09210
stages:
  answer:
    instruction: |-
      {task}

      First reason by taking notes. For each passage or sentence of the input, write one short note: what it says, and whether it helps with the task. Then answer from the parts that help. If none does, use what you know, or give the task's answer for "unknown" or "none".
      {format}
    gives: reasoned answer
