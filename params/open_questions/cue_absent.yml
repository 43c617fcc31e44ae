# cue_present.yml without the cue: each negative is on every trial of its sample, as the correct comparison is.
seeds: 10
classes: 12
classes_per_set: 3
trials_per_pair: 6
relations: [select-reject]
negatives: [standard]
agents:
  gpt: &small {width: 96, blocks: 2, heads: 6, steps: 3000, learning_rate: 1e-3, log_every: 100, dropout: 0}
  bert: *small
