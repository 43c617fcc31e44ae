# Is it co-occurrence that gives GPT symmetry, and makes it avoid the correct comparison? Four files cross the cue
# with the loss. Each has 72 stimuli, 3 comparisons and 360 distinct baseline trials, as many as the paper's
# standard conditions. Here each negative is on two of every three trials of its sample, as in the paper.
# The networks are those of laptop.yml without dropout, with which GPT missed baseline without the cue (seed 100).
#
# Predictions, written before any run. Each is judged in each structure, by a 95% interval over seeds.
#   1. GPT's symmetry is higher with the cue than without.
#   2. GPT's reflexivity is lower with the cue than without. So is its transitivity in MTO and OTM.
#   3. The cue changes GPT's symmetry and reflexivity less when it learns the response alone.
#   4. The cue does not change BERT's symmetry: BERT can see the comparisons that it is asked to predict.
seeds: 10
classes: 12
classes_per_set: 4
trials_per_pair: 6
relations: [select-reject]
negatives: [standard]
agents:
  gpt: &small {width: 96, blocks: 2, heads: 6, steps: 3000, learning_rate: 1e-3, log_every: 100, dropout: 0}
  bert: *small
