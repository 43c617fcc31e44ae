# The neural bandit on the six conditions that its authors stored, reduced. docs/learners.md sets ours beside theirs.
seeds: 3
classes: 5
members: 5
relations: [select-reject, select-only]
negatives: [biased]
test_negatives: biased
agents:
  bandit: {hidden_units: 512, learning_rate: 0.05}
