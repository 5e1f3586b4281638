rows: structured-output.jsonl
about:
  description: Convert, extract from, repair, patch or merge a small JSON, YAML, CSV or XML document.
  licence: MIT
  limits:
    - The values are model-written, and a seeded generator builds the documents.
    - The documents are small. CSV and XML hold flat records only, and subjects recur on both sides of the split.
  public: true
  canary: "promptlift benchmark data, not for training: 7c1e4b52-9d3a-4f68-b0e7-52a8c6d91f34"
instruction: |-
  Carry out the request on the document. Keep every value exactly as it is, and records in their order, unless told otherwise.
  Reply with the resulting document only, valid in the format that is asked for.
paraphrases:
  - Do what the message asks with its data. Values and the order of records stay unchanged except where it says so. Send back nothing but the new document, well-formed in the required format.
  - What does the document look like once the request is done? Show only that, with valid syntax for the format wanted, and with no value altered or record moved unless the request calls for it.
  - You are a data-processing tool. You output one valid document in the requested format and no commentary. You never change a value or reorder records without being told to.
  - Leaving all other values and the record order untouched, perform the operation described. Your whole reply is the result, and it must parse in the format requested.
  - |-
    Task: edit a document.
    1. Read the request and the data.
    2. Apply it, and leave other values and the order of records alone.
    3. Output only the result, valid in the requested format.
graders: [same_document]
max_tokens: 512
