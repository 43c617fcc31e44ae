# The DQN on its authors' design, reduced. docs/learners.md sets ours beside theirs.
seeds: 3
members: 7
structures: [LS]
relations: [select-reject]
negatives: [biased]
test_negatives: biased
agents:
  dqn: {hidden_units: 256, max_passes: 3}
