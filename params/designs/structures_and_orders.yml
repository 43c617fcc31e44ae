# Three training structures under two orders. Every count is ours.
classes: 3
members: 4
trials: 18   # of each pair in a block
tests:
  final: {baseline: 9, symmetry: 9, transitivity: 9}
vary:
  structure: [LS, MTO, OTM]
  order: [simultaneous, simple-to-complex]

seeds: 200
agents:
  eps: {}
  e-eps: {}
  hebbian: {}
  contrastive: {epsilon: 0}   # at its own 0.3, it explores too much to reach 90%
