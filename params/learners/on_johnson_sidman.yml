# Every learner gets the same trials: ten blocks of each stage. A network's settings apply to each block.
protocol: ../designs/johnson_sidman_1993.yml
blocks: 10
seeds: 10
agents:
  probabilistic: {}
  ffn: {hidden_units: 512, learning_rate: 0.01, max_epochs: 5}
  gpt: &small {width: 96, blocks: 2, heads: 6, steps: 30, learning_rate: 1e-3}
  bert: *small
  eps: {}
  e-eps: {}
  hebbian: {}
  contrastive: {epsilon: 0}   # at its own 0.3, it explores too much to reach 90%
  ideal-select: {}
  ideal-reject: {}
