"""Which logged trials had feedback, and which were corrections."""

import numpy as np
import pandas as pd

from stimeq_lib.formats.logs.cells import accuracy
from stimeq_lib.formats.logs.rows import Rows
from stimeq_lib.mts.dealer import Dealt
from stimeq_lib.mts.protocol import Protocol


def read_marks(
    rows: Rows, protocol: Protocol, phases: pd.DataFrame, trials: Dealt, correct: np.ndarray
) -> pd.DataFrame:
    """`feedback` and `correction`, or no column if neither the protocol nor the log has any use for them."""
    training, logged = (phases["phase"] == "training").to_numpy(), rows.read("correction", accuracy)
    if protocol.is_plain and not (logged == 1).any():
        return phases[[]]

    def in_stages(names: list[str]) -> np.ndarray:
        return training & phases["stage"].isin(names).to_numpy()

    thinned, said = (
        in_stages([s.name for s in protocol.training if min(s.feedback) < 1]),
        rows.read("feedback", accuracy),
    )
    rows.note(
        thinned & (said < 0),
        "No feedback column says which trials of a thinned stage had any, so all count as taught",
    )

    same_trial = np.append(False, (np.sort(trials.shown[1:]) == np.sort(trials.shown[:-1])).all(axis=1))
    follows_error = np.append(False, ~correct[:-1]) & phases["participant"].duplicated().to_numpy()
    inferred = (
        in_stages([s.name for s in protocol.training if s.correction])
        & (logged < 0)
        & same_trial
        & follows_error
    )
    rows.note(
        inferred,
        "Taken as corrections, which no criterion counts: they repeat the trial before, which was wrong",
    )
    return pd.DataFrame(
        {"feedback": training & ~(thinned & (said == 0)), "correction": (logged == 1) | inferred}
    )
