source: Dougher et al. (1994, JEAB 62, 331), from the abstract. A choice stands in for their skin conductance. Every count is ours.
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
  conditioning: {B > outcome: 12}
tests:
  final: {baseline: 4, transfer: 12}
max_blocks: 50

check:
  claim: A function that is trained to one member transfers to the others.
  contrasts:
    - {higher: {derived: transfer}, lower: chance}

seeds: 30
agents: [eps, e-eps, hebbian]
