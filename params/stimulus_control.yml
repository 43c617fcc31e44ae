# Ghirlanda & Enquist (1998): generalization gradients and peak shift in a three-layer network.
# Every value here is the default, and a stand-in: the paper's are unknown to us.
# docs/stimulus_control.md lists the other keys.
study: stimulus-control
name: stimulus_control
seeds: 20                                 # a count (0 to 19) or a list; one network each
procedures: [back-propagation, evolution] # both are the paper's; their settings are ours

inputs: 41
hidden_units: 10

background: 0.2
signal_width: 3
position: 20                              # of S+
intensity: 0.6                            # of S+
positive_target: 0.8
negative_target: 0.2

offsets: [1, 2, 4, 8]                     # peak shift: how far right of S+ each S- lies
reversal_intensities: [0.4, 0.7]          # I2: a weak S+, and a strong S-
negative_intensities: [0.2, 0.35, 0.5]    # I3: each S-
positive_intensities: [0.4, 0.6, 0.8]     # I4: each S+
