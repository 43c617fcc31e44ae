# Biased negatives with only as many distinct baseline trials as standard ones have: 360, not 18,360.
seeds: 5
structures: [LS]
relations: [select-reject]
negatives: [biased]
trials_per_pair: 18
agents:
  probabilistic: {}
  ffn: {hidden_units: 512, learning_rate: 0.01, max_epochs: 100}
  gpt: &small {width: 96, blocks: 2, heads: 6, steps: 3000, learning_rate: 1e-3, log_every: 100}
  bert: *small
