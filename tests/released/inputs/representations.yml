study: representations
classes: 2
members: 3
comparisons: 2
structures: [LS]
relations: [select-reject]
negatives: [standard]
agents:
  gpt: {width: 16, blocks: 1, heads: 2, dropout: 0, steps: 400, learning_rate: 0.01, response: best-option}
