# A check that everything works, in about a minute. The networks are too small to say anything about the paper.
name: smoke
structures: [LS]
relations: [select-reject]
negatives: [standard, biased]
agents:
  probabilistic: {}
  ffn: {hidden_units: 128, learning_rate: 0.01, max_epochs: 60}
  gpt: &small {width: 32, blocks: 2, heads: 4, dropout: 0, steps: 2000, learning_rate: 3e-3, log_every: 100}
  bert: *small
