technique: repair
description: >-
  An agent for a project with a bug. It reads files, edits them and runs the tests, one action a
  call, until the tests pass or its ten steps are spent.
flow: repair
stages:
  act:
    instruction: |-
      {task}

      You work in steps, and each reply is one action, as JSON:
      {"thought": "...", "action": "test", "path": "", "old": "", "new": ""} runs the tests.
      {"thought": "...", "action": "read", "path": "a/b.py", "old": "", "new": ""} shows a file.
      {"thought": "...", "action": "edit", "path": "a/b.py", "old": "...", "new": "..."} replaces a passage, which must occur in the file exactly once.

      Keep the thought to a sentence or two. Read a file before you edit it, and run the tests after. You are done when they all pass.
    turns: |-
      Bug report:
      {report}

      Files: {files}

      Your steps so far:
      {history}

      Steps left: {left}. What is your next action?
    gives: notes
    most_calls: 10
    notes_schema:
      type: object
      properties:
        thought: {type: string}
        action: {type: string, enum: [read, edit, test]}
        path: {type: string}
        old: {type: string}
        new: {type: string}
      required: [thought, action, path, old, new]
      additionalProperties: false
