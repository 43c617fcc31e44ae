source: Transfer of function, after Dougher et al. (1994, JEAB 62, 331). The sizes are theirs. A choice stands in for their skin conductance, and the structure and every count are ours.
stimuli:
  A: [A1, A2]
  B: [B1, B2]
  C: [C1, C2]
  D: [D1, D2]
  outcome: [shock, no shock]
function: outcome
comparisons: 2
stages:
  classes: {AB: 12, AC: 12, AD: 12}
  class check: {symmetry: 4, equivalence: 4, feedback: 0, on_fail: classes}
  conditioning: {B > outcome: 12}
tests:
  transfer: {transfer: 12}

seeds: 100
agents:
  eps: {}
  e-eps: {}
  hebbian: {}
  contrastive: {epsilon: 0}   # at its own 0.3, it explores too much to reach 90%
