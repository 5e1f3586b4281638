rows: entity-extraction.jsonl
about:
  description: Find the people and places in six plain sentences. A quick demo.
  licence: MIT
  limits:
    - Six model-written rows are too few to compare prompts.
  public: true
  canary: "promptlift benchmark data, not for training: 7c1e4b52-9d3a-4f68-b0e7-52a8c6d91f34"
instruction: |-
  Extract the named people and the named places from the text.
  - Copy each name word for word, without titles (Dr., Captain), a leading "the" or a possessive 's.
  - List each person or place once, in the fullest form that the text gives. A name counts even in a negative statement.
  - Places are geographic: towns, regions, countries, streets and natural features.
  - Leave out nationalities, languages, unnamed roles, organisations, and things named after a person or place.
  Reply with only a JSON object with the keys "people", "places", each a list of strings, empty where there are none.
paraphrases:
  - |-
    Find every person and every geographic place (town, region, country, street, natural feature) that the text names, even in a negative statement. Give each once, in its fullest form, spelled as in the text, minus any title, leading "the" or possessive 's. Nationalities, languages, unnamed roles, organisations and things named after a person or place do not count. Answer only with the JSON {"people": [...], "places": [...]}, leaving a list empty if nothing fits.
  - |-
    Which people and places does this text name? Return nothing but JSON shaped like {"people": [...], "places": [...]}; a list may be empty. Quote names exactly, but drop titles, a leading "the" and a possessive 's. Mention each just once, using its fullest form, and include names in negated statements. A place is a town, region, country, street or natural feature. Skip nationalities, languages, unnamed roles, organisations and anything merely named after a person or place.
  - |-
    You tag names in text. Your whole output is one JSON object, {"people": [...], "places": [...]}, with [] where you find none.
    Include: named people, and named towns, regions, countries, streets and natural features, negated or not.
    Exclude: nationalities, languages, unnamed roles, organisations, things named after a person or place.
    Form: as written, once each, the fullest version, with no title, leading "the" or possessive 's.
  - |-
    Read the passage and make two lists: the people it names, and the towns, regions, countries, streets and natural features it names. A denial still counts as a mention. Do not list nationalities, languages, unnamed roles, organisations, or things that take their name from a person or place. Write each name one time, in the longest form used, exactly as it appears but without a title, a leading "the" or a possessive 's. Respond in JSON alone, as {"people": [...], "places": [...]}, with empty lists where needed.
  - |-
    Task: named-entity extraction.
    1. Collect the names of people and of geographic places (towns, regions, countries, streets, natural features), including those in negative statements.
    2. Discard nationalities, languages, unnamed roles, organisations and things named after a person or place.
    3. Keep the text's own wording; strip titles, a leading "the" and a possessive 's; keep only the fullest form of a repeated name.
    4. Output only {"people": [...], "places": [...]} as JSON. A list with no names is [].
answer_schema:
  type: object
  properties:
    people: {type: array, items: {type: string}}
    places: {type: array, items: {type: string}}
  required: [people, places]
  additionalProperties: false
graders: [field_f1, exact_match, json_validity, json_schema]
max_tokens: 128
