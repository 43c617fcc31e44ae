# The paper's supplementary simulation: train one sample at a time, and run every test after each.
# An agent's settings apply to each step.
study: sequential-training
seeds: 10
structures: [LS, OTM]
relations: [select-reject]
negatives: [biased]
agents:
  probabilistic: {}
  ffn: {hidden_units: 512, learning_rate: 0.01, max_epochs: 100}
