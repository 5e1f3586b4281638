technique: backward-check
description: >-
  Samples three answers and keeps the one that best checks out backwards, by recovering a hidden
  number of the input or, if the answer is no number, by a true-or-false verdict. A cheaper
  variant, with one or two checks an answer, none if all agree, and no demos.
paper: Weng et al. 2022, arXiv:2212.09561
flow: backward-check
stages:
  answer:
    instruction: |-
      {task}

      First reason step by step, briefly.
      {format}
    gives: reasoned answer
    temperature: 0.7
    most_calls: 3
  recover:
    instruction: |-
      You work backwards from the answer to this task, to find a number that is missing from its input.

      The task: {task}
    turns: |-
      {masked}

      The answer to that is known to be {candidate}. What number does X stand for? Work it out briefly, and end with "Answer:" and the value of X.
    gives: notes
    most_calls: 6
  judge:
    instruction: |-
      You judge whether an answer to this task agrees with its input.

      The task: {task}
    turns: |-
      Input:
      {input}

      Claim: the right answer is {candidate}

      Check the claim against the input. Reply as JSON: {"reason": "one sentence", "verdict": "true" or "false"}
    gives: notes
    notes_schema:
      type: object
      properties:
        reason: {type: string}
        verdict: {type: string, enum: ["true", "false"]}
      required: [reason, verdict]
      additionalProperties: false
    most_calls: 3
