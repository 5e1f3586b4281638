hub:
  id: google-research-datasets/mbpp
  config: full
  split: test
  converter: tested_function
about:
  description: Write short Python functions from MBPP, graded by running their tests.
  licence: CC BY 4.0
  paper: Jacob Austin, Augustus Odena, Maxwell Nye, Maarten Bosma, Henryk Michalewski and colleagues,
    "Program Synthesis with Large Language Models", arXiv:2108.07732
  limits:
  - A task has about three tests, so wrong code can pass.
  - The input shows the first test, because the task seldom names the function.
  - The score is the share of tests passed, which is higher than the pass@1 of papers.
  - The corpus is public, so a model may have been trained on it.
  public: true
instruction: Write the Python function that the task asks for. Reply with one fenced code block.
graders: [unit_tests, python_syntax]
max_tokens: 512
