technique: re-reading
description: Gives the input twice, with a cue to read it again between the copies.
paper: Xu et al. 2023, arXiv:2309.06275
stages:
  answer:
    turns: |-
      {input}

      Read it once more:
      {input}
