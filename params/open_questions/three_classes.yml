# The paper's own GPT and BERT on three classes: with three comparisons, co-occurrence says nothing.
# outputs/reference/three_classes/README.md says how the kept results were made.
seeds: 6
classes: 3
relations: [select-reject]
negatives: [standard]
agents: [gpt, bert]
