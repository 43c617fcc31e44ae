"""The probabilistic agent of Carrillo et al. (2025): a table of trained pairs, and nothing derived."""

import numpy as np

from stimeq_lib.agents.agent import Agent, AgentSettings, Lesson, Training
from stimeq_lib.settings import setting

FIRST_BLOCK = 12  # trials; each later block is as long as all those before it
CURVE_SAMPLE = 200  # trials of a block that are scored for the learning curve


class ProbabilisticSettings(AgentSettings):
    full_size = "paper size"

    noise: float = setting(0.01, "paper", "SD of the noise on the starting values of 0.5", ge=0, le=10)


class Probabilistic(Agent):
    """Holds one value per sample and comparison, and picks the comparison whose value is highest."""

    settings_type = ProbabilisticSettings
    curve_axes = ("trials", "share of errors in the block")

    def __init__(
        self,
        settings: ProbabilisticSettings,
        n_stimuli: int,
        n_comparisons: int,
        seed: int,
        device: str = "cpu",
    ) -> None:
        super().__init__(settings, n_stimuli, n_comparisons, seed, device)
        self.values = self.generator().normal(0.5, settings.noise, (n_stimuli, n_stimuli))

    def train(self, lesson: Lesson) -> Training:
        """One pass over the trials. Each block is answered, for the learning curve, before it is learned."""
        pairs = self._pairs(lesson.trials)
        rewards = (lesson.reinforced == np.arange(self.n_comparisons)[:, None]).astype(float)
        ends, errors, start = [], [], 0
        while start < len(lesson.trials):
            end = min(max(2 * start, FIRST_BLOCK), len(lesson.trials))
            probe = slice(start, min(end, start + CURVE_SAMPLE))
            wrong = self.values.take(pairs[:, probe]).argmax(axis=0) != lesson.reinforced[probe]
            errors.append(np.count_nonzero(wrong) / len(wrong))
            self.values.reshape(-1)[pairs[:, start:end].ravel()] = rewards[:, start:end].ravel()
            ends.append(start := end)
        return Training("saw every baseline trial once", np.array(ends), np.array(errors))

    def respond(self, trials: np.ndarray) -> np.ndarray:
        values = self.values.take(self._pairs(trials))  # (comparisons, n)
        # The same as `values.argmax(axis=0)`, which is several times slower on so short an axis.
        best, choices = values[0], np.zeros(len(trials), np.int8)
        for position in range(1, self.n_comparisons):
            choices = np.maximum(choices, (values[position] > best) * np.int8(position))
            best = np.maximum(best, values[position])
        return choices

    def _pairs(self, trials: np.ndarray) -> np.ndarray:
        """Where each sample-comparison pair lies in the flattened table."""
        return np.add(trials[:, 0] * self.n_stimuli, trials.T[1:], order="C")  # (comparisons, n)
