# Transformers that learn to predict the response alone, not every next token.
seeds: 5
structures: [LS]
relations: [select-reject, select-only]
negatives: [biased]
agents:
  gpt: &small {width: 96, blocks: 2, heads: 6, steps: 3000, learning_rate: 1e-3, log_every: 100,
    loss: response}
  bert: *small
