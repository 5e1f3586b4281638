technique: self-consistency
description: >-
  Samples five lines of reasoning and keeps the commonest answer. A cheaper variant: the paper
  samples forty, after demos.
paper: Wang et al. 2022, arXiv:2203.11171
flow: vote
stages:
  answer:
    instruction: |-
      {task}

      First reason step by step, briefly.
      {format}
    gives: reasoned answer
    temperature: 0.7
    most_calls: 5
