rows: repair.jsonl
about:
  description: Fix the bug in a small Python project, so that its failing tests pass and the others still do.
  licence: MIT
  limits:
    - The projects and bug reports are model-written. Each bug is one small edit to a sound project.
    - There are only 32 projects, so intervals are wide. The tests are visible, so code that special-cases them passes.
  public: true
  canary: "promptlift benchmark data, not for training: 7c1e4b52-9d3a-4f68-b0e7-52a8c6d91f34"
instruction: Fix the bug in this Python project, so that all of its tests pass. Do not change the tests or add files.
paraphrases:
  - This Python project has a bug. Correct it so that every test passes, with the tests left alone and no new files.
  - Can you get all of this Python project's tests to pass by fixing its bug? Tests may not be edited, nor files created.
  - You maintain this Python project. Resolve the bug report and get the whole test suite passing, without touching tests or adding files.
  - Without editing a test or adding a file, repair the Python code until no test fails.
  - |-
    Task: repair a Python project.
    1. Find the bug.
    2. Fix it so that all tests pass.
    3. Change no test, and add no file.
graders: [project_tests, iteration_score]
technique: repair
max_tokens: 512
