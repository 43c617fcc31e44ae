study: sequential-training
classes: 3
members: 3
structures: [LS]
relations: [select-reject]
negatives: [standard]
agents: [probabilistic]
