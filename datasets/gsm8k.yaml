hub:
  id: openai/gsm8k
  config: main
  split: test
  converter: final_number
about:
  description: Solve grade-school word problems from GSM8K, each with a whole-number answer.
  licence: MIT, Copyright (c) 2021 OpenAI
  paper: Karl Cobbe, Vineet Kosaraju, Mohammad Bavarian and colleagues, "Training Verifiers to Solve
    Math Word Problems", arXiv:2110.14168
  limits:
  - Only the final number is graded, and the worked solutions are not imported.
  - The corpus is public, so a model may have been trained on it.
  public: true
instruction: Solve the word problem. End your reply with "Answer:" and the number.
graders: [numeric_close]
max_tokens: 512
