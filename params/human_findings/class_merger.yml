source: Sidman, Kirk & Willson-Morris (1985, JEAB 43, 21), from the abstract. Every count is ours.
classes: 3
members: 6
stages:
  apart: {AB: 9, AC: 9, DE: 9, DF: 9}
  before: {BF: 6, FB: 6, BD: 6, DB: 6, feedback: 0}
  linked: {AB: 6, AC: 6, DE: 6, DF: 6, EC: 12}
tests:
  after: {baseline: 3, BF: 6, FB: 6, BD: 6, DB: 6}
max_blocks: 50

check:
  claim: One trained link merges two sets of classes.
  contrasts:
    - {higher: {pairs: [BF, FB, BD, DB]}, lower: {phase: probe}}
    - {higher: {pairs: [BF, FB, BD, DB]}, lower: chance}

seeds: 30
agents: [eps, e-eps, hebbian]
