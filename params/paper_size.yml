# GPT and BERT exactly as in the paper, in all 18 conditions over five seeds. This takes days on a CPU.
# outputs/reference/paper_size/README.md says how the kept results were made.
seeds: 5
agents: [gpt, bert]
