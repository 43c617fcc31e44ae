# Every key that has a default is left out.
classes: 3
members: 3
stages: [{AB: 6, BC: 6}]
