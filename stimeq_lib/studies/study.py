"""What a study gives to `stimeq run`."""

from typing import ClassVar

from stimeq_lib.settings import Settings


class StudyParams(Settings):
    """The keys of a study's params file, other than `study` and `name`.

    `checked` must read back what `model_dump(mode="json")` writes: that is how they reach the notebook.
    """

    template: ClassVar[str]
    """The notebook under `notebooks/templates/`. Its parameters are `params` and `folder`."""

    input_files: ClassVar[tuple[str, ...]] = ()
    """The keys that name a file of the user's. An empty value means none."""

    def check_inputs(self) -> None:
        """Read the user's files, so that a bad one raises `StimeqError` before any kernel starts."""
