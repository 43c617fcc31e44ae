# A language model with all 36 baseline trials in its context. It needs the extra `language`, and downloads 0.7 GB.
seeds: 5
classes: 3
members: 3
relations: [select-reject]
negatives: [standard]
agents:
  language-model: {model: HuggingFaceTB/SmolLM2-360M-Instruct}
