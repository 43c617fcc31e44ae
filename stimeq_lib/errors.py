"""The error that bad input raises."""


class StimeqError(ValueError):
    """A problem that the user can mend. Its message names the cause and, where it can, the remedy."""
