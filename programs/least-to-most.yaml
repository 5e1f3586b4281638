technique: least-to-most
description: >-
  Splits the problem into easier questions and answers them in order, each with the earlier
  answers in view. A cheaper variant, with three questions at most and no demos.
paper: Zhou et al. 2022, arXiv:2205.10625
flow: least-to-most
stages:
  split:
    instruction: |-
      You split this task into easier questions. Someone else answers them.

      The task: {task}
    turns: |-
      Input:
      {input}

      What must be found out first? Write up to three short questions, in the order in which to answer them. Reply as JSON: {"questions": ["..."]}
    gives: notes
    notes_schema:
      type: object
      properties:
        questions: {type: array, items: {type: string}, minItems: 1, maxItems: 3}
      required: [questions]
      additionalProperties: false
  part:
    instruction: |-
      You answer one easier question on the way to this task. The final answer is written later.

      The task: {task}
    turns: |-
      Input:
      {input}

      Answered so far:
      {solved}

      Answer only this question, in one or two plain sentences:
      {question}
    gives: notes
    most_calls: 3
  answer:
    turns: |-
      Easier questions, answered:
      {solved}

      Use those answers to do the task for this input:
      {input}
