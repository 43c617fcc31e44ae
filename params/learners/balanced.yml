# The learners of all_conditions.yml where no shortcut helps: three classes, and all three on every trial.
# For GPT and BERT on this design, see open_questions/three_classes.yml.
seeds: 10
classes: 3
relations: [select-reject]
negatives: [standard]
training_trials: 18360
agents:
  probabilistic: {}
  counting: {}
  ffn: {hidden_units: 512, learning_rate: 0.01, max_epochs: 100}
  eps: {}
  e-eps: {}
  hebbian: {}
  contrastive: {}
  ideal-select: {}
  ideal-reject: {}
