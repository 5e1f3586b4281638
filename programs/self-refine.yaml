technique: self-refine
description: >-
  Drafts, gives itself feedback and rewrites, until the feedback is content. A cheaper variant,
  with two rounds at most, each of which sees only the latest draft, and no demos.
paper: Madaan et al. 2023, arXiv:2303.17651
flow: self-refine
stages:
  draft: {}
  review:
    instruction: |-
      You review a draft answer to this task.

      The task: {task}
    turns: |-
      Input:
      {input}

      Draft answer:
      {draft}

      Say briefly what is wrong or missing, if anything, and how to fix it. Then say whether the draft is good as it is. Reply as JSON: {"feedback": "...", "good": true or false}
    gives: notes
    notes_schema:
      type: object
      properties:
        feedback: {type: string}
        good: {type: boolean}
      required: [feedback, good]
      additionalProperties: false
    most_calls: 2
  answer:
    turns: |-
      Draft answer:
      {draft}

      Feedback on the draft:
      {feedback}

      Use the feedback to write a better answer for this input, and give only that:
      {input}
    most_calls: 2
