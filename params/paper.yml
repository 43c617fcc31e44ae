# Carrillo et al. (2025) exactly: every setting is the paper's or its authors' code's.
# This takes days on a CPU. See how long first: stimeq run params/paper.yml --dry-run
name: paper
seeds: 1
classes: 4
members: 6
comparisons: 3
structures: [LS, MTO, OTM]
relations: [select-reject, select-only, reject-only]
negatives: [standard, biased]
agents:
  probabilistic: {}
  ffn: {}
  gpt: {}
  bert: {}
