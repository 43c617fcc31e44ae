"""Time the agents beside a plain PyTorch baseline: `python -m tests.benchmarks --help`.

To add a row, write a function that returns `Work` and list it in a `Row` in `rows.py`. It may live in any
module. Each side runs in a process that imports only that module, so its imports count towards its memory.
"""
