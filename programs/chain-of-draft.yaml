technique: chain-of-draft
description: Reasons in steps of about five words each, after worked demos in that style.
paper: Xu, Xie, Zhao and He 2025, arXiv:2502.18600
stages:
  answer:
    instruction: |-
      {task}

      First reason in a few tiny steps, of five words or fewer each. End each step with a semicolon.
      {format}
    gives: reasoned answer
    worked_demos: 3
    # No step runs past ten words.
    worked_pattern: (?s)\A(?!.*\b(?:\w+[^\w\n.;]+){10}\w)
