technique: chain-of-verification
description: >-
  Drafts, writes up to three questions that check the draft, answers each without seeing the
  draft, and revises. The paper's factored form, without its demos.
paper: Dhuliawala et al. 2023, arXiv:2309.11495
flow: verification
stages:
  draft: {}
  plan:
    instruction: |-
      You write questions that check a draft answer to this task.

      The task: {task}
    turns: |-
      Input:
      {input}

      Draft answer:
      {draft}

      Write up to three short questions, each of which checks one fact in the draft. Each must make sense to someone who has not seen the draft. Reply as JSON: {"questions": ["..."]}
    gives: notes
    notes_schema:
      type: object
      properties:
        questions: {type: array, items: {type: string}, minItems: 1, maxItems: 3}
      required: [questions]
      additionalProperties: false
  check:
    instruction: |-
      You answer one question about an input to this task. Someone else does the task itself.

      The task: {task}
    turns: |-
      Input:
      {input}

      Answer only this question, in one or two plain sentences:
      {question}
    gives: notes
    most_calls: 3
  answer:
    turns: |-
      Draft answer:
      {draft}

      Checks of the draft:
      {checks}

      Keep what the checks support and correct the rest. Give the final answer for this input:
      {input}
