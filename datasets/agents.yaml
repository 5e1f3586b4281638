rows: agents.jsonl
about:
  description: Answer with a number, using a calculator, a word counter, both or neither.
  licence: MIT
  limits:
    - The rows are model-written, from templates; code works out the gold of those that need a tool.
    - There are two tools, and a task needs two calls at most.
  public: true
  canary: "promptlift benchmark data, not for training: 7c1e4b52-9d3a-4f68-b0e7-52a8c6d91f34"
instruction: |-
  Answer the question. Where tools are offered, use calculator for any arithmetic, with the whole calculation in one expression, and word_count to count the words of a text, passed exactly as given. Call no tool if the question needs neither.
  Give the final answer as a number only, in digits, rounded to two decimals if it is not whole.
paraphrases:
  - |-
    Work out the number that is asked for. If you have tools, do all arithmetic with calculator, as a single expression, and count words by handing the unchanged text to word_count; when neither is needed, call nothing. Your final answer is just the number in digits, to two decimals unless it is whole.
  - |-
    What is the answer to this question? State it finally as digits and nothing else, rounding any fraction to two decimals. With tools at hand, send the exact text to word_count to count words, and one complete expression to calculator for sums. Skip the tools if there is nothing to count or compute.
  - |-
    You answer numeric questions. When tools are available, you leave arithmetic to calculator (one expression for the whole calculation) and word counting to word_count (the text exactly as given), and you make no call that the question does not need. You finish with the bare number in digits, rounded to two decimals where it is not whole.
  - |-
    Solve the task and end with only a number, in digits, with two decimals if it is not an integer. Given tools, rely on word_count for the number of words in a text, copied exactly, and on calculator for arithmetic, written as one full expression. A question that requires neither gets no tool call.
  - |-
    Task: numeric answer.
    1. To count words, pass the exact text to word_count, if it is offered.
    2. For arithmetic, pass one complete expression to calculator, if it is offered.
    3. If neither is needed, call no tool.
    4. The final answer is the number alone, in digits, rounded to two decimals if not whole.
tools: [calculator, word_count]
# The rows that need a tool add tool_success.
graders: [numeric_close, tool_choice]
grader_options:
  tolerance: 0.011  # Admits an answer that is unrounded, or rounded the other way.
max_tokens: 256
