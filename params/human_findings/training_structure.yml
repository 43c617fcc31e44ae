source: Arntzen & Holth (1997, Psychological Record 47, 309), from the abstract. Every count is ours.
classes: 3
members: 3
tests:
  final: {baseline: 9, CA: 18}
vary:
  stages:
    LS: {train: {AB: 18, BC: 18}}
    MTO: {train: {AB: 18, CB: 18}}
    OTM: {train: {BA: 18, BC: 18}}
max_blocks: 50

check:
  claim: Equivalence is stronger after one-to-many training than after a linear series.
  contrasts:
    - {higher: {stages: OTM, pairs: CA}, lower: {stages: LS, pairs: CA}}
    - {higher: {stages: OTM, pairs: CA}, lower: chance}

seeds: 30
agents: [eps, e-eps, hebbian]
