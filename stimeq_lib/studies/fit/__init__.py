"""What `stimeq fit` runs: learners fitted to participants' logs, or to a simulated cohort."""

from stimeq_lib.studies.fit.cohort import simulate_cohort
from stimeq_lib.studies.fit.params import FitParams as Params

__all__ = ["Params", "simulate_cohort"]
