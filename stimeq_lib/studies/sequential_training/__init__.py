"""The supplementary simulation of Carrillo et al. (2025): train one sample at a time, testing after each."""

from stimeq_lib.studies.sequential_training.experiment import SequentialParams as Params
from stimeq_lib.studies.sequential_training.experiment import judge_claims, train_sample_by_sample
from stimeq_lib.studies.sequential_training.figures import unlocking

__all__ = ["Params", "judge_claims", "train_sample_by_sample", "unlocking"]
