source: Pilgrim & Galizio (1995), from another paper's account. It is contested, as both reversed in most of nine people (doi:10.1007/BF03395341). Every count is ours.
classes: 2
members: 3
comparisons: 2
stages:
  original: {AB: 16, AC: 16}
  reversal: {AB: 16, A1C2: 8, A2C1: 8}
tests:
  final: {baseline: 8, CA: 16, BC: 8, CB: 8}   # scored by the new classes
max_blocks: 50

check:
  claim: After baseline is reversed, symmetry follows it and transitivity keeps to the old classes.
  contrasts:
    - {higher: {pairs: CA}, lower: {pairs: [BC, CB]}}
    - {higher: {pairs: CA}, lower: chance}
    - {higher: chance, lower: {pairs: [BC, CB]}}

seeds: 30
agents: [eps, e-eps, hebbian]
