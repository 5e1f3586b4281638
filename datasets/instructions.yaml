rows: instructions.jsonl
about:
  description: Answer a simple request while keeping three to six formal constraints.
  licence: MIT
  limits:
    - The requests and their reference replies are model-written, and the constraints are drawn by a seeded generator.
    - A reply counts as on topic if it uses two words from a list. Whether it is true or reads well is not checked.
  public: true
  canary: "promptlift benchmark data, not for training: 7c1e4b52-9d3a-4f68-b0e7-52a8c6d91f34"
instruction: |-
  Answer the request, and keep every rule that comes with it. The rules apply to your whole reply.
  Reply with the answer only.
paraphrases:
  - The message holds a request and some rules. Respond to the request so that your entire reply obeys each rule, and add nothing else.
  - Can you answer this without breaking any of its constraints? They cover everything that you write, so send just the answer.
  - You are a careful writer working to a brief. Deliver only the text that it asks for, with all of its formal requirements met from first word to last.
  - Following all the stated conditions, which hold for the reply as a whole, give an answer to the request and no other text.
  - |-
    Task: a constrained answer.
    1. Find the request and its rules.
    2. Answer so that the whole reply meets every rule.
    3. Output the answer alone.
graders: [follows_constraints]
max_tokens: 256
