# The paper's 50,000-unit FFN on all 18 conditions. Only the cap on training is ours: the paper's is 50,000 epochs.
name: paper_ffn
agents:
  ffn: {max_epochs: 100}
