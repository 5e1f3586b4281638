technique: react
description: >-
  Thinks, calls a tool and reads its result, in turns, until it finishes. A cheaper variant, with
  four turns at most and no demos.
paper: Yao et al. 2022, arXiv:2210.03629
flow: react
stages:
  act:
    instruction: |-
      You work on this task one step at a time, with tools.

      The task: {task}

      The tools:
      {tools}
      finish(): Choose this once the answer is known, or if no tool is needed.

      Give one step, as JSON: {"thought": "one sentence", "action": {"tool": "its name", "arguments": {...}}}
    turns: |-
      Input:
      {input}

      Steps so far:
      {steps}

      What is the next step?
    gives: notes
    most_calls: 4
  answer:
    turns: |-
      Input:
      {input}

      Steps taken, with the tools' results:
      {steps}

      Now give the final answer, in the form that the task asks for.
