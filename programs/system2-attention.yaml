technique: system2-attention
description: >-
  Rewrites the input without opinions and irrelevant text, then answers from the rewrite alone.
paper: Weston and Sukhbaatar 2023, arXiv:2311.11829
stages:
  rewrite:
    instruction: |-
      You clean up inputs for this task. Someone else gives the answer, and sees only your copy.

      The task: {task}
    turns: |-
      Input:
      {input}

      Copy the input, leaving out opinions about the answer and whatever the task does not need. Keep the rest word for word, with any question that it asks. Do not answer. Write only the copy, as plain text.
    gives: notes
  answer:
    turns: |-
      Input:
      {rewrite}
