source: The design of Johnson & Sidman (1993, JEAB 59, 333-347). The stages and counts are ours.
classes: 2
members: 4
comparisons: 2
mastery: 90%
max_blocks: 100
stages:
  AB: {AB: 20}
  BC: {BC: 20}
  CD: {CD: 20}
  all: {AB: 12, BC: 12, CD: 12}
tests:
  mixed: {baseline: 12, reflexivity: 12, symmetry: 12, transitivity: 12}   # 12 trials of each pair

seeds: 100
agents:
  probabilistic: {}
  eps: {}
  e-eps: {}
  hebbian: {}
  contrastive: {epsilon: 0}   # at its own 0.3, it explores too much to reach 90%
  ideal-select: {}
  ideal-reject: {}
