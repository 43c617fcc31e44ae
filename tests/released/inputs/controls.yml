# Every key of a batch but `structures`, which `trained_pairs` replaces.
name: every_key
seeds: [3, 42]
classes: 3
members: 4
comparisons: 2
trained_pairs: [AB, AC, DC]
relations: [select-only]
negatives: [biased]
test_negatives: biased
dummy_members: [B]
trials_per_pair: 8
training_trials: 70
agents: [probabilistic]
