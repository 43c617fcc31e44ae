# The design that `make lowest` audits, exports, scores and runs.
name: lowest
classes: 2
members: 3
comparisons: 2
stages:
  train: {AB: 2, BC: 2, mastery: 4/4}
tests:
  derived: {BA: 2, CA: 2}
agents: [probabilistic, hebbian]
seeds: 3
