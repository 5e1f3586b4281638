technique: step-back
description: >-
  Asks and answers a more general question, then answers the input with that background. A
  variant without the paper's demos.
paper: Zheng et al. 2023, arXiv:2310.06117
stages:
  background:
    instruction: |-
      You supply the background for this task. Someone else gives the answer.

      The task: {task}
    turns: |-
      Input:
      {input}

      Do not answer yet. What more general question lies behind this input? Write that question, and answer it in two or three plain sentences.
    gives: notes
  answer:
    turns: |-
      Background:
      {background}

      With that in mind, do the task for this input:
      {input}
