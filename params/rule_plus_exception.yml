# Denton, Kruschke & Erickson (2008). docs/rule_plus_exception.md describes every key.
study: rule-plus-exception
name: rule_plus_exception

# With no `trials` file, the 2008 analysis runs on simulated participants. For your own people, add:
# trials: my_trials.csv
# columns: {participant: subject}    # only where your column names differ from ours

models:                              # fitted to each cluster; a value given here is held fixed
  alcovec: {}
  atrium: {attention_rate: 0}
clusters: 2
starts: 8                            # starting points of each likelihood fit
orders_1998: 30                      # trial orders in the fit to the 1998 data; 0 skips it
recovery_seeds: 3                    # repeats of the recovery check; 0 skips it
seed: 0
