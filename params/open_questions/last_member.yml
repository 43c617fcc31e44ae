# What lets a transformer pass with F as the sample? F alone loses its reject relations (select-only) or its
# select relation (reject-only). A to E are trained as in LS, select-reject, biased.
seeds: 5
structures: [LS]
relations: [select-only, reject-only]
negatives: [biased]
dummy_members: [F]
agents:
  probabilistic: {}
  ffn: {hidden_units: 512, learning_rate: 0.01, max_epochs: 100}
  gpt: &small {width: 96, blocks: 2, heads: 6, steps: 3000, learning_rate: 1e-3, log_every: 100}
  bert: *small
