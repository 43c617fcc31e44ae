# GPT and BERT exactly as in the paper, on the one condition where both pass every test.
name: paper_transformers
structures: [LS]
relations: [select-reject]
negatives: [biased]
agents:
  gpt: {}
  bert: {}
