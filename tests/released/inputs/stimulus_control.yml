study: stimulus-control
seeds: 2
procedures: [back-propagation]
offsets: [2, 4]
negative_intensities: [0.2, 0.4]
positive_intensities: [0.5, 0.7]
