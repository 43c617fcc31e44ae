# How alike are the stimuli inside the networks of ten_seeds.yml, before and after training?
study: representations
seeds: 10
structures: [LS]
relations: [select-reject, select-only]
agents:
  ffn: {hidden_units: 512, learning_rate: 0.01, max_epochs: 100}
  gpt: &small {width: 96, blocks: 2, heads: 6, steps: 3000, learning_rate: 1e-3, log_every: 100}
  bert: *small
