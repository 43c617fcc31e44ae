source: Fields et al. (1990, JEAB 53, 345), from the abstract. Every count is ours.
classes: 2
members: 4
comparisons: 2
stages:
  train: {AB: 12, BC: 12, CD: 12}
tests:
  repeated: {baseline: 4, transitivity: 8, blocks: 5}
max_blocks: 50

check:
  claim: Accuracy rises over repeated tests with no feedback.
  contrasts:
    - {higher: {block: 5, test: transitivity}, lower: {block: 1, test: transitivity}}
    - {higher: {block: 5, test: transitivity}, lower: chance}

seeds: 30
agents: [eps, e-eps, hebbian]
