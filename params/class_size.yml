# An example of `vary` in a batch: do longer chains, or less diffusion, hurt more? Every value is ours.
seeds: 20
classes: 3
structures: [LS]
relations: [select-reject]
negatives: [standard]
training_trials: 2000
agents: [e-eps]
vary:
  members: [3, 5, 7]
  e-eps.alpha: [0.4, 0.8]
