rows: summarization.jsonl
about:
  description: Summarise a short report or message in at most 170 characters, keeping every name, number and date.
  licence: MIT
  limits:
    - The rows and their reference summaries are model-written, from templates.
    - The score checks the facts and the length, not whether the sentence is true to the source or reads well.
  public: true
  canary: "promptlift benchmark data, not for training: 7c1e4b52-9d3a-4f68-b0e7-52a8c6d91f34"
instruction: |-
  Summarise the text in one sentence of at most 170 characters, counting spaces (about 25 words).
  Keep every name, number and date, written exactly as in the text, and drop the background.
  Reply with the summary only.
paraphrases:
  - |-
    Condense this into a single sentence no longer than 170 characters including spaces, roughly 25 words. All names, numbers and dates must survive, in the text's own spelling; background can go. Give just the sentence.
  - |-
    What is the gist of this text? Answer with one sentence and nothing else, within 170 characters (spaces count; that is about 25 words). Leave out the background, but copy each name, number and date exactly.
  - |-
    You write news alerts. An alert is one sentence of 170 characters or fewer, spaces included, or about 25 words. It skips background and repeats every name, number and date just as the source writes it. Output only the alert for this text.
  - |-
    Without losing or rewriting any name, number or date, cut the passage down to one sentence. Omit the background. The limit is 170 characters with spaces, around 25 words. Respond with that sentence alone.
  - |-
    Task: summary.
    1. Note every name, number and date, exactly as written.
    2. Put them all in one sentence, without the background.
    3. Stay within 170 characters, spaces included (about 25 words).
    4. Output only the sentence.
graders: [contains_all, token_f1, length_limit, regex_match]
# As a gate, contains_all takes away the part marks that an excerpt of the source would earn.
gates: [length_limit, regex_match, contains_all]
grader_options:
  max_chars: 170
  # A sentence, not a bare list of the facts: at least two words in lower case.
  pattern: '\b[a-z]{2,}\b.*\b[a-z]{2,}\b'
max_tokens: 128
