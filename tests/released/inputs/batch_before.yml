# The batch as it was first run. Its Tally cell has since been superseded.
seeds: 2
classes: 3
members: 3
structures: [LS]
relations: [select-reject]
negatives: [standard]
agents:
  ffn: {hidden_units: 16, learning_rate: 0.05, max_epochs: 30}
  lab_agents.Tally: {reward: 0.5}
