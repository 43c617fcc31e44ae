source: Johnson & Sidman (1993, JEAB 59, 333), from the abstract. Reject-only training stands in for their way of favouring rejection. Every count is ours.
classes: 2
members: 4
comparisons: 2
relation: reject-only
stages:
  train: {AB: 16, BC: 16, CD: 16}
tests:
  final: {baseline: 4, reflexivity: 4, symmetry: 8, transitivity: 8}
max_blocks: 50

check:
  claim: Favouring rejection inverts reflexivity and one-node tests, but not symmetry or two-node tests.
  contrasts:
    - {higher: {nodes: 2}, lower: {nodes: 1}}
    - {higher: chance, lower: {nodes: 1}}
    - {higher: chance, lower: {derived: reflexivity}}
    - {higher: {derived: symmetry}, lower: chance}
    - {higher: {nodes: 2}, lower: chance}

seeds: 30
agents: [eps, e-eps, hebbian]
