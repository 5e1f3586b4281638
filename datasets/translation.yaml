rows: translation.jsonl
about:
  description: Translate an English sentence into Spanish, using the terms of its glossary.
  licence: MIT
  limits:
    - The rows and their reference translations are model-written, from templates, in the Spanish of Spain.
    - The score checks the terms, the length and the language, not grammar or meaning.
  public: true
  canary: "promptlift benchmark data, not for training: 7c1e4b52-9d3a-4f68-b0e7-52a8c6d91f34"
instruction: |-
  Translate the text from English into Spanish, as written in Spain, addressing the reader as "usted".
  Render each glossary term exactly as the glossary gives it, even where another word is more usual, and make articles and adjectives agree with it.
  Translate the whole text, and reply with the translation only.
paraphrases:
  - |-
    Put all of the English text into the Spanish of Spain, using "usted" for the reader. The glossary is binding: use its exact wording for each term, however unusual, with articles and adjectives in agreement. Give just the Spanish.
  - |-
    How would the complete text read in European Spanish, with the reader addressed as "usted"? Take every glossary term exactly as listed, even if you would choose another word, and match articles and adjectives to it. Answer with the translation and nothing else.
  - |-
    You translate from English into Spanish for readers in Spain, whom you call "usted". Your client insists on the exact glossary terms over any commoner word, with articles and adjectives that agree. Leave nothing out, and output only the translated text.
  - |-
    Using the glossary's renderings letter for letter, even the unexpected ones, write the entire English text in Peninsular Spanish. Keep articles and adjectives in agreement with those terms, and use the "usted" form. Respond with the Spanish alone.
  - |-
    Task: English to Spanish (Spain, "usted").
    1. Translate the whole text.
    2. Use each glossary term exactly as given, even if another word is more common.
    3. Make articles and adjectives agree with the terms.
    4. Output only the translation.
graders: [glossary_consistency, token_f1, omission_check, regex_match]
gates: [omission_check, regex_match]
grader_options:
  min_ratio: 0.7
  max_ratio: 2.0
  # A Spanish sentence: none of these English words, and one of these Spanish ones.
  pattern: "(?i)^(?!.*\\b(?:the|and|is|are|was|of|to|your?|we|our|with|will|for|that|this|in|on|be)\\b)\
    .*\\b(?:el|la|los|las|una?|sus?|se|que|en|al|del|no|si|para|por|con)\\b"
max_tokens: 160
