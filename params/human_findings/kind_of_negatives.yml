source: Plazas & Villamil (2016, doi:10.1007/s40732-016-0189-9), from the abstract. Their middle condition, with one negative of each kind, is left out. Every count is ours.
classes: 3
members: 3
order: simultaneous
trials: 18
tests:
  final: {baseline: 3, symmetry: 9, transitivity: 9}
vary:
  structure: [LS, MTO, OTM]
  relation: [select-reject, select-only]
max_blocks: 50

check:
  claim: Negatives from the other classes give stronger classes than negatives from none.
  contrasts:
    - higher: {relation: select-reject, test: [symmetry, transitivity]}
      lower: {relation: select-only, test: [symmetry, transitivity]}
    - {higher: {relation: select-reject, test: [symmetry, transitivity]}, lower: chance}

seeds: 30
agents: [eps, e-eps, hebbian]
