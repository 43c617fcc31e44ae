source: Fields et al. (1995, JEAB 64, 129), from the abstract. Every count is ours.
classes: 2
members: 5
comparisons: 2
stages:
  train: {AB: 8, BC: 8, CD: 8, DE: 8}
tests:
  final: {baseline: 4, transitivity: 8}
max_blocks: 50

check:
  claim: Accuracy falls with the number of nodes.
  contrasts:
    - {higher: {nodes: 1}, lower: {nodes: 3}}
    - {higher: {nodes: 1}, lower: chance}

seeds: 30
agents: [eps, e-eps, hebbian]
