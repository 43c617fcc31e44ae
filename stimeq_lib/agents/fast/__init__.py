"""The shipped networks' arithmetic, written out for a CPU in NumPy and Numba, and tested against autograd.

None of it is used for a network whose source has been edited.
"""
