"""A progress bar for notebooks that needs no widgets, so it is safe under papermill."""

from IPython.display import ProgressBar

from stimeq_lib.agents.agent import Report


def progress_bar() -> Report:
    """Show a bar, and return the function that moves it: pass that as `progress`."""
    bar = ProgressBar(100)
    bar.display()

    def move(done: float) -> None:
        if (percent := int(100 * done)) != bar.progress:
            bar.progress = percent

    return move
