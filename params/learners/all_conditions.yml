# The paper's 18 conditions, with 18,360 training trials in each: as many as a biased baseline has.
# GPT and BERT draw 192,000 trials in every condition as it is, so theirs are the runs of ten_seeds.yml.
seeds: 10
training_trials: 18360
agents:
  probabilistic: {}
  ffn: {hidden_units: 512, learning_rate: 0.01, max_epochs: 100}
  eps: {}
  e-eps: {}
  hebbian: {}
  contrastive: {}
  ideal-select: {}
  ideal-reject: {}
