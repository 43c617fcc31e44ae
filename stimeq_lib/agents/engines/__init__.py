"""The arithmetic of the networks.

`*_plain.py` defines each network in ordinary PyTorch, and `autograd.py` trains stacks of those on any device.
`*_cpu.py` computes the same numbers faster on a CPU, and is tested against the plain definition.
"""
