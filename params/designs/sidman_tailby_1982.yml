source: Sidman & Tailby (1982, JEAB 37, 5-22), as encoded by Mofrad et al. (2020).
classes: 3
members: 4
comparisons: 3
mastery: 90%
max_blocks: 100   # ours
stages:
  AB, classes 1 and 2: {A1B1: 10, A2B2: 10}
  AB, classes 1 and 3: {A1B1: 10, A3B3: 10}
  AB, classes 2 and 3: {A2B2: 10, A3B3: 10}
  AB: {AB: 30}
  AC, classes 1 and 2: {A1C1: 10, A2C2: 10}
  AC, classes 1 and 3: {A1C1: 10, A3C3: 10}
  AC, classes 2 and 3: {A2C2: 10, A3C3: 10}
  AC: {AC: 30}
  AB and AC: {AB: 15, AC: 15}
  DC, classes 1 and 2: {D1C1: 10, D2C2: 10}
  DC, classes 1 and 3: {D1C1: 10, D3C3: 10}
  DC, classes 2 and 3: {D2C2: 10, D3C3: 10}
  DC: {DC: 30}
  all: {AB: 15, AC: 15, DC: 15}
tests:
  AB: {AB: 30}
  AC: {AC: 30}
  DC: {DC: 30}
  BA: {BA: 30}
  CA: {CA: 30}
  CD: {CD: 30}
  AD: {AD: 30}
  DA: {DA: 30}
  CB: {CB: 30}
  BC: {BC: 30}
  BD: {BD: 30}
  DB: {DB: 30}

seeds: 100
agents:
  probabilistic: {}
  eps: {}
  e-eps: {}
  hebbian: {}
  contrastive: {epsilon: 0}   # at its own 0.3, it explores too much to reach 90%
  ideal-select: {}
