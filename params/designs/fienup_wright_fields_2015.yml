source: After Fienup, Wright & Fields (2015, JABA 48, 613). The sizes and the two orders are theirs; the structure and every count are ours.
classes: 4
comparisons: 4
structure: LS
trials: 16   # of each pair in a block
tests:
  final: {baseline: 8, symmetry: 8, transitivity: 8}
vary:
  order: [simple-to-complex, simultaneous]
  members: [3, 4]

seeds: 100
agents:
  eps: {}
  e-eps: {}
  hebbian: {}
  contrastive: {epsilon: 0}   # at its own 0.3, it explores too much to reach 90%
