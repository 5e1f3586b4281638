technique: plan-and-solve
description: >-
  One call notes the facts, makes a plan and carries it out, and a second draws the answer from
  that. The paper's PS+ form.
paper: Wang et al. 2023, arXiv:2305.04091
stages:
  working:
    instruction: |-
      You plan this task and work it out, in plain words. The final answer is written later.

      The task: {task}
    turns: |-
      {input}

      Note the facts and numbers that matter. Write a short plan. Then follow the plan one step at a time, taking care over any arithmetic.
    gives: notes
  answer:
    turns: |-
      Input:
      {input}

      The plan and its working:
      {working}

      From that working, give only the final answer, in the form that the task asks for.
