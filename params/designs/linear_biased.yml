# One condition of Carrillo et al. (2025), for `stimeq export` and `stimeq score`: the one that all their agents pass.
structures: [LS]
relations: [select-reject]
negatives: [biased]
agents: [probabilistic]
