hub:
  id: DFKI-SLT/few-nerd
  config: supervised
  split: train
  revision: 205f3e9c9f3577ea2561d43f2f62dc249ab92d5b
  converter: entities
  tags: [O, art, building, event, location, organization, other, person, product]
  entities:
    people: [person]
    places: [location]
    organizations: [organization]
about:
  description: Find the people, places and organizations in Wikipedia sentences from Few-NERD.
  licence: CC BY-SA 4.0 (data derived from it must carry the same licence)
  paper: 'Ning Ding, Guangwei Xu, Yulin Chen, Xiaobin Wang, Xu Han, Pengjun Xie, Hai-Tao Zheng and
    Zhiyuan Liu, "Few-NERD: A Few-shot Named Entity Recognition Dataset", ACL 2021, arXiv:2105.07464'
  limits:
  - The tags do not mark where an entity begins, so neighbours of one fine type merge.
  - Labels and sentence boundaries are noisy, so no prompt will score 1.
  - Buildings are a type of their own, and do not count as places.
  - The text is split into tokens, with every quotation mark written as two backticks.
  - The corpus is public, so a model may have been trained on it.
  public: true
instruction: 'List the people, the places and the organizations that the sentence names. Buildings
  do not count as places. Copy each name exactly as it is written, once. Reply with only a JSON object
  with the keys "people", "places", "organizations", each a list of strings, empty where there are none.'
graders: [field_f1, exact_match, json_validity, json_schema, schema_shape]
max_tokens: 192
