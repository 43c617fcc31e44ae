participant: id
sample: cue
comparisons: [stim_left, stim_middle, stim_right]
response: key
phase: part
keys: [d, g, k]
no_response: [NR]
tests: [check]
skip: [practice]
