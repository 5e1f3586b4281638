technique: program-of-thought
description: >-
  Writes Python, which runs in the sandbox. A number that it prints is the answer to a numeric
  task; otherwise a second call puts the result in the answer's form. The paper's zero-shot form.
paper: Chen et al. 2022, arXiv:2211.12588
flow: program-of-thought
stages:
  code:
    instruction: |-
      You write a short Python script that works out the answer to this task and prints it.

      The task: {task}
    turns: |-
      Input:
      {input}

      Write the script in one ```python block. Put the values that it needs in the script itself, use only the standard library, and end by printing only the answer.
    gives: notes
  answer:
    turns: |-
      Input:
      {input}

      A script for it:
      {code}

      What running it gave:
      {result}

      Give that result as the final answer, in the form that the task asks for. If the script failed, work the answer out yourself.
