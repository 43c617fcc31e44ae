# A design for fitting: everyone gets the same 504 trials, 324 of training and 180 of tests. Every count is ours.
classes: 3
members: 4
stages:
  AB: {AB: 18}
  add BC: {AB: 9, BC: 18}
  add CD: {AB: 9, BC: 9, CD: 18}
blocks: 4
tests:
  final: {baseline: 12, symmetry: 12, transitivity: 18}

seeds: 30
agents: [eps, e-eps, hebbian]
