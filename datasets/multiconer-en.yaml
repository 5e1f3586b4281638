hub:
  id: MultiCoNER/multiconer_v2
  config: English (EN)
  split: validation
  revision: 4be2d62c912977ee26ed14d2553a4fe17ca3d980
  conll_files:
    train: EN-English/en_train.conll
    validation: EN-English/en_dev.conll
    test: EN-English/en_test.conll
  converter: entities
  entities:
    people: [Scientist, Artist, Athlete, Politician, Cleric, SportsManager, OtherPER]
    places: [Facility, OtherLOC, HumanSettlement, Station]
about:
  description: Find the people and places in short, lower-case sentences from MultiCoNER v2.
  licence: CC BY 4.0
  paper: Besnik Fetahu, Zhiyu Chen, Sudipta Kar, Oleg Rokhlenko and Shervin Malmasi, "MultiCoNER v2",
    arXiv:2310.13213
  limits:
  - All text is lower case and split into tokens, unlike what people type.
  - Every sentence has some entity; an empty answer means that it is of another type.
  - The corpus is public, so a model may have been trained on it.
  public: true
instruction: 'List the people and the places that the sentence names. Places include buildings and
  stations. Copy each name exactly as it is written, once. Reply with only a JSON object with the
  keys "people", "places", each a list of strings, empty where there are none.'
graders: [field_f1, exact_match, json_validity, json_schema, schema_shape]
max_tokens: 128
