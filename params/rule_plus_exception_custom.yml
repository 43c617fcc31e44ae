# A category structure of your own, to copy and change. docs/rule_plus_exception.md describes every key.
study: rule-plus-exception

structure:
  dimensions:
    size: 6                                    # six equally spaced levels
    brightness: [0, 1, 1.8, 2.4, 2.8]          # five levels, at these psychological distances
  rule_dimension: size
  boundary: 3.5                                # between levels 3 and 4
  blocks: [6, 10, 3]                           # three phases
  items:                                       # a cell is [size, brightness]; per_block has a count per phase
    small:   {category: left,  cells: [[1, 1], [2, 2], [3, 3], [3, 5]], per_block: [1, 1, 1]}
    large:   {category: right, cells: [[4, 1], [4, 4], [5, 3], [6, 5]], per_block: [1, 1, 1]}
    odd one: {category: right, cells: [[2, 4]],                         per_block: [0, 3, 3]}
    probes:  {cells: [[1, 4], [1, 5], [6, 1], [6, 2]],                  per_block: [0, 0, 1]}  # no feedback

# To analyse people, replace `simulated` by `trials: my_trials.csv`.
simulated:
  learners: {participants: 30, model: atrium, settings: {attention_rate: 0}}
clusters: 1
starts: 4
orders_1998: 0
recovery_seeds: 1
recovery_participants: 30
