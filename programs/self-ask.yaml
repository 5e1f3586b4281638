technique: self-ask
description: >-
  Asks itself sub-questions and answers them in turn, in one reply, after worked demos of that
  layout.
paper: Press et al. 2022, arXiv:2210.03350
stages:
  answer:
    instruction: |-
      {task}

      First reason by asking yourself simpler questions, if any are needed, and at most three. Write each as "Q: ...?" and answer it as "A: ..." before you ask the next.
      {format}
    gives: reasoned answer
    worked_demos: 2
    # It asks something.
    worked_pattern: "Q\\d?:|[?？؟]"
