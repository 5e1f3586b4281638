technique: contrastive-cot
description: >-
  Each worked demo shows sound reasoning and a faulty copy of it, whose numbers and names are
  shuffled.
paper: Chia et al. 2023, arXiv:2311.09277
stages:
  answer:
    instruction: |-
      {task}

      First reason step by step, briefly. Examples may show faulty reasoning: avoid its mistakes.
      {format}
    gives: reasoned answer
    worked_demos: 2
    contrast: |-
      {input}

      Faulty reasoning, not to be followed:
      {faulty}

      Now the sound reasoning.
