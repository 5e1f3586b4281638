technique: skeleton-of-thought
description: >-
  Outlines the answer and expands each point on its own. Code joins the parts of a prose answer,
  and a last call puts any other answer in its form. A cheaper variant: three points at most,
  expanded one after another.
paper: Ning et al. 2023, arXiv:2307.15337
flow: skeleton
stages:
  outline:
    instruction: |-
      You outline answers to this task. Others write them out.

      The task: {task}
    turns: |-
      Input:
      {input}

      Outline the answer as one to three points, of a few words each. Reply as JSON: {"points": ["..."]}
    gives: notes
    notes_schema:
      type: object
      properties:
        points: {type: array, items: {type: string}, minItems: 1, maxItems: 3}
      required: [points]
      additionalProperties: false
  expand:
    instruction: |-
      You write one part of an answer to this task. Others write the other parts.

      The task: {task}
    turns: |-
      Input:
      {input}

      Outline of the answer:
      {outline}

      Write out only this point, in one or two plain sentences:
      {point}
    gives: notes
    most_calls: 3
  answer:
    turns: |-
      Parts of the answer:
      {parts}

      Put the parts together, in the form that the task asks for, as the answer for this input:
      {input}
