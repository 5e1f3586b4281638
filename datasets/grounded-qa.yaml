rows: grounded-qa.jsonl
about:
  description: Answer a question from the sources given, or say INSUFFICIENT_EVIDENCE, which is right for a quarter of the rows.
  licence: MIT
  limits:
    - The rows and their answers are model-written, from templates.
    - The sources are three or four short sentences, far less than a retriever returns.
  public: true
  canary: "promptlift benchmark data, not for training: 7c1e4b52-9d3a-4f68-b0e7-52a8c6d91f34"
instruction: |-
  Answer the question from the sources alone, without using what you know from elsewhere.
  Reply with only the shortest answer, copied from the sources: a name, a few words, or a number in digits without its unit.
  If the sources do not give the answer, reply with exactly INSUFFICIENT_EVIDENCE.
paraphrases:
  - |-
    Use nothing but the sources, not your own knowledge, to answer. Give just the briefest answer in the sources' words (a name, a short phrase, or digits with no unit). Where they do not settle the question, write exactly INSUFFICIENT_EVIDENCE.
  - |-
    Do the sources answer the question? If not, say only INSUFFICIENT_EVIDENCE, even if you know the answer yourself. If so, quote the answer and nothing else, as briefly as you can: a name, a few words, or a number in digits without the unit.
  - |-
    You look up answers in the sources supplied and never rely on outside knowledge. Your whole output is the shortest piece of a source that answers the question: a name, a few words, or a bare number in digits. When there is none, it is INSUFFICIENT_EVIDENCE.
  - |-
    Respond with the minimal answer to the question, taken word for word from the sources, be it a name, a short phrase or a number in digits (omit units). Add nothing, and ignore anything you know besides. If the answer is not there, respond INSUFFICIENT_EVIDENCE and no more.
  - |-
    Task: grounded question answering.
    1. Look for the answer in the sources only.
    2. If it is there, output just that, copied and as short as possible: a name, a few words, or digits without a unit.
    3. If it is not, output exactly INSUFFICIENT_EVIDENCE.
graders: [token_f1, exact_match, grounding_overlap]
max_tokens: 48
