study: rule-plus-exception
structure:
  dimensions: {size: 4, brightness: [0, 1, 1.8]}
  rule_dimension: size
  boundary: 2.5
  blocks: [4, 6, 2]
  items:
    small: {category: left, cells: [[1, 1], [2, 2]], per_block: [2, 1, 1]}
    large: {category: right, cells: [[3, 1], [4, 3]], per_block: [2, 1, 1]}
    odd one: {category: right, cells: [[2, 3]], per_block: [0, 2, 2]}
    probes: {cells: [[1, 3], [4, 1]], per_block: [0, 0, 1]}
simulated:
  learners: {participants: 6, model: atrium, settings: {attention_rate: 0}}
models: [alcovec]
models_1998: [alcove]
clusters: 1
skip_trials: 4
starts: 1
steps: 2
orders_1998: 0
starts_1998: 1
recovery_seeds: 0
recovery_participants: 3
seed: 1
