# GPTs of laptop size, made to choose the likeliest of the three positions. The question arises after
# training that selects, so the six reject-only conditions are not run.
seeds: 5
relations: [select-reject, select-only]
agents:
  gpt: {width: 96, blocks: 2, heads: 6, steps: 3000, learning_rate: 1e-3, log_every: 100, response: best-option}
