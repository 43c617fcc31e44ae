source: Devany, Hayes & Nelson (1986, JEAB 46, 243-257), as encoded by Mofrad et al. (2020).
classes: 2
members: 3
comparisons: 2
mastery: 90%
max_blocks: 100   # ours
stages:
  A1B1: {A1B1: 10}
  A2B2: {A2B2: 10}
  AB: {AB: 10}
  A1C1: {A1C1: 10}
  A2C2: {A2C2: 10}
  AC: {AC: 10}
  all: {AB: 4, AC: 4}
tests:
  AB: {AB: 20}
  AC: {AC: 20}
  BA: {BA: 20}
  CA: {CA: 20}
  BC: {BC: 20}
  CB: {CB: 20}

seeds: 100
agents:
  probabilistic: {}
  eps: {}
  e-eps: {}
  hebbian: {}
  contrastive: {epsilon: 0}   # at its own 0.3, it explores too much to reach 90%
  ideal-select: {}
  ideal-reject: {}
