source: Spencer & Chase (1996, JEAB 65, 643-659), as encoded by Mofrad et al. (2020).
classes: 3
members: 7
comparisons: 3
mastery: 90%
max_blocks: 100   # ours
stages:
  AB: {AB: 48}
  add BC: {AB: 24, BC: 24}
  add CD: {AB: 12, BC: 12, CD: 24}
  add DE: {AB: 9, BC: 9, CD: 9, DE: 24}
  add EF: {AB: 6, BC: 6, CD: 6, DE: 6, EF: 24}
  add FG: {AB: 3, BC: 3, CD: 3, DE: 6, EF: 9, FG: 24}
  all: {AB: 3, BC: 3, CD: 3, DE: 3, EF: 3, FG: 3}
tests:
  mixed: {baseline: 9, symmetry: 9, forward transitivity: 9, combined: 9}   # 9 trials of each pair

seeds: 100
agents:
  probabilistic: {}
  eps: {}
  e-eps: {}
  hebbian: {}
  contrastive: {epsilon: 0}   # at its own 0.3, it explores too much to reach 90%
  ideal-select: {}
