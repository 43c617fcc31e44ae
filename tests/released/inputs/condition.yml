classes: 3
members: 3
structures: [MTO]
relations: [select-reject]
negatives: [biased]
agents: [probabilistic]
