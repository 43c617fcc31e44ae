# The GPTs of ten_seeds.yml, made to choose the likeliest of the three positions.
seeds: 10
agents:
  gpt: {width: 96, blocks: 2, heads: 6, steps: 3000, learning_rate: 1e-3, log_every: 100, response: best-option}
