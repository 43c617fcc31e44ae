name: cohort
protocol: reading.yml
seeds: 2
agents:
  probabilistic: {}
  ffn: {hidden_units: 16, learning_rate: 0.05, max_epochs: 3}
  gpt: &tiny {width: 8, blocks: 1, heads: 2, steps: 3, log_every: 1, learning_rate: 0.01}
  bert: *tiny
  eps: {}
  e-eps: {}
  hebbian: {}
  contrastive: {}
  ideal-select: {}
  ideal-reject: {}
  lab_agents.Tally: {}
