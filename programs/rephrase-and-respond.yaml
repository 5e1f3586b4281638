technique: rephrase-and-respond
description: >-
  Restates the request more fully, then answers with both versions in view. The paper's two-step
  form.
paper: Deng et al. 2023, arXiv:2311.04205
stages:
  restatement:
    instruction: |-
      You make requests for this task clearer. Someone else gives the answer.

      The task: {task}
    turns: |-
      Input:
      {input}

      Restate what is being asked about this input, in clearer and fuller words. Keep every fact, name and number. Do not answer. Write only the restatement, as plain text.
    gives: notes
  answer:
    turns: |-
      The request, restated:
      {restatement}

      Use the restatement to do the task for the original input:
      {input}
