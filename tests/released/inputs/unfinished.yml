# Stopped with seed 0 finished, seed 1 in mid-training, and seed 2 not begun.
seeds: 3
classes: 3
members: 3
structures: [OTM]
relations: [select-reject]
negatives: [standard]
agents:
  ffn: {hidden_units: 16, learning_rate: 0.01, max_epochs: 8}
  gpt: {width: 8, blocks: 1, heads: 2, steps: 8, log_every: 2, learning_rate: 0.01}
