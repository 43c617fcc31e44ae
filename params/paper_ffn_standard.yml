# The paper's FFN exactly, to its own stopping rule, in the nine conditions with standard negatives.
negatives: [standard]
agents: [ffn]
