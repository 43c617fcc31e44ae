# Every key that has a default is left out.
agents: [probabilistic]
