classes: 3
members: 3
blocks: 2
stages: [{AB: 6}, {AB: 3, BC: 6}]
tests: [{forward transitivity: 6}, {transitivity: 3}]
