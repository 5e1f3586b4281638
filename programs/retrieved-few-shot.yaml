technique: retrieved-few-shot
description: >-
  Shows each input the eight train rows most like it, with their answers. A variant: likeness
  is lexical, where the paper uses sentence embeddings.
paper: Liu et al. 2021, arXiv:2101.06804
stages:
  answer:
    retrieve: 8
