source: Ayres-Pereira & Arntzen (doi:10.1007/s40732-018-0326-8), from the abstract. Every count is ours.
classes: 3
members: 5
stages:
  train: {AB: 9, AC: 9, AD: 9, AE: 9}
tests:
  final: {baseline: 3, equivalence: 6}
max_blocks: 50

check:
  claim: One-to-many training alone gives equivalence.
  contrasts:
    - {higher: {derived: combined}, lower: chance}

seeds: 30
agents: [eps, e-eps, hebbian]
