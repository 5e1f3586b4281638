format: 1
technique: direct
temperature: 0.0
max_tokens: 1024
description: The task's instruction and the input, in one call. It is the baseline.
stages:
  answer:
    instruction: Label the ticket even or odd.
    demos:
    - values:
        input: 'ticket #2#'
      reply: '{"label": "even"}'
    - values:
        input: 'ticket #3#'
      reply: '{"label": "odd"}'
    - values:
        input: 'ticket #0#'
      reply: '{"label": "even"}'
    - values:
        input: 'ticket #1#'
      reply: '{"label": "odd"}'
answer_schema:
  type: object
  properties:
    label:
      type: string
      enum:
      - even
      - odd
  required:
  - label
  additionalProperties: false
fitted_on:
- '2d7c4a0505d9aa55'
- '59f54726a5402d8a'
- aba16b9a01a2e5fd
- ad5b1704b4cc1690
