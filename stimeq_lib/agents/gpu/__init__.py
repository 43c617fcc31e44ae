"""Training that keeps a GPU busy: the batches and noise stay on it, and each round is replayed as a graph.

The network is the plain module, through `autograd`. All of this but the graph also runs on a CPU.
"""
