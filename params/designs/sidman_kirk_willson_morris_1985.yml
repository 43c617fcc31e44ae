source: Class merger, after Sidman, Kirk & Willson-Morris (1985, JEAB 43, 21). The trained pairs are theirs; the stages and every count are ours.
classes: 3
members: 6
stages:
  first classes: {AB: 18, AC: 18}
  second classes: {DE: 18, DF: 18}
  both: {AB: 9, AC: 9, DE: 9, DF: 9}
  before the link: {BC: 9, CB: 9, EF: 9, FE: 9, BF: 9, FB: 9, DB: 9, BD: 9, feedback: 0}
  link: {EC: 18}
  all: {AB: 9, AC: 9, DE: 9, DF: 9, EC: 9}
tests:
  after the link: {BF: 9, FB: 9, DB: 9, BD: 9}

seeds: 100
agents:
  eps: {}
  e-eps: {}
  hebbian: {}
  contrastive: {epsilon: 0}   # at its own 0.3, it explores too much to reach 90%
