source: Fienup, Wright & Fields (2015, JABA 48, 613), from the abstract. Every count is ours.
classes: 4
members: 4
comparisons: 4
structure: LS
trials: 8
tests:
  final: {baseline: 4, symmetry: 4, transitivity: 8}
vary:
  order: [simple-to-complex, simultaneous]
max_blocks: 100

check:
  claim: Probing between stages gives stronger classes than testing only after all training.
  contrasts:
    - higher: {order: simple-to-complex, test: [symmetry, transitivity]}
      lower: {order: simultaneous, test: [symmetry, transitivity]}
    - {higher: {order: simple-to-complex, test: [symmetry, transitivity]}, lower: chance}

seeds: 30
agents: [eps, e-eps, hebbian]
