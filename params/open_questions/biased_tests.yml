# Biased negatives in the tests too, as in the authors' network notebook. The paper's text has standard ones.
seeds: 5
relations: [select-reject]
negatives: [biased]
test_negatives: biased
agents:
  probabilistic: {}
  ffn: {hidden_units: 512, learning_rate: 0.01, max_epochs: 100}
  gpt: &small {width: 96, blocks: 2, heads: 6, steps: 3000, learning_rate: 1e-3, log_every: 100}
  bert: *small
