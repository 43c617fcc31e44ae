source: The manual's example, with every form of block.
stimuli:
  spoken: [hund, katt, hest]
  picture: [dog, cat, horse]
  printed: [HOUND, FELINE, STEED]
comparisons: 3
relation: select-reject
negatives: biased
test_negatives: standard
mastery: 80%
max_blocks: 4
stages:
  first: {hund > dog: 3, blocks: 1}
  pictures: {spoken > picture: 9, max_blocks: 3, mastery: 5/9}
  mixed: {spoken > picture: 6, spoken > printed: 9}
tests:
  probes: {baseline: 3, reflexivity: 3, symmetry: 3}
  reading: {printed > picture: 6}
  both ways: {combined: 3}
