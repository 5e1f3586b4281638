technique: zero-shot-cot
description: One call reasons step by step, and a second draws the answer from that reasoning.
paper: Kojima et al. 2022, arXiv:2205.11916
stages:
  reasoning:
    instruction: |-
      You think this task through, in plain words. The final answer is written later.

      The task: {task}
    turns: |-
      {input}

      Work through this one step at a time, in short plain sentences.
    gives: notes
  answer:
    turns: |-
      Input:
      {input}

      Reasoning, step by step:
      {reasoning}

      From that reasoning, give only the final answer, in the form that the task asks for.
