technique: metacognitive
description: >-
  In one reply, understands the input, judges, criticises that judgment, decides, and states its
  confidence.
paper: Wang and Zhao 2023, arXiv:2308.05342
stages:
  answer:
    instruction: |-
      {task}

      First reason in five steps, of one short sentence each:
      1. Say what the input means.
      2. Make a first judgment.
      3. Look for a flaw in that judgment.
      4. Decide, and say why.
      5. Say how confident you are, as a percentage. Keep this out of the answer.
      {format}
    gives: reasoned answer
