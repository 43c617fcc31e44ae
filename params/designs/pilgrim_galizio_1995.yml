source: Reorganisation, after Pilgrim & Galizio (1995). The reversal of a trained pair is theirs; the sizes, stages and every count are ours.
classes: 2
members: 3
comparisons: 2
stages:
  original: {AB: 16, AC: 16}
  before the reversal: {symmetry: 8, equivalence: 8, feedback: 0}
  reversal: {AB: 16, A1C2: 8, A2C1: 8}
tests:
  after the reversal: {baseline: 8, symmetry: 8, equivalence: 8}

seeds: 100
agents:
  eps: {}
  e-eps: {}
  hebbian: {}
  contrastive: {epsilon: 0}   # at its own 0.3, it explores too much to reach 90%
