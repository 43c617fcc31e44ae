"""A user's own agents. Between them they use all that the base classes offer a subclass."""

import numpy as np

import stimeq_lib as sq


class TallySettings(sq.AgentSettings):
    size_settings = ("reward",)

    reward: float = 1.0


class Tally(sq.OnlineAgent):
    settings_type = TallySettings
    by_construction = {"symmetry": "built in", "reflexivity": "not modelled"}

    def start(self):
        self.values = np.zeros((self.n_stimuli, self.n_stimuli))

    def choose(self, sample, comparisons):
        return max(self.rng.permutation(comparisons), key=self.values[sample].__getitem__)

    def learn(self, sample, comparisons, chosen, correct):
        self.values[[sample, chosen], [chosen, sample]] += self.settings.reward if correct else -1


class Rote(sq.Agent):
    def __init__(self, settings, n_stimuli, n_comparisons, seed, device="cpu"):
        super().__init__(settings, n_stimuli, n_comparisons, seed, device)
        self.values = np.random.default_rng(self.seed).random((self.n_stimuli, self.n_stimuli))

    def train(self, lesson):
        for trial, position in zip(lesson.trials, lesson.reinforced, strict=True):
            self.values[trial[0], trial[1 + position]] += 1

    def respond(self, trials):
        leaning = self.generator(1).random(self.n_comparisons)
        return (self.values[trials[:, :1], trials[:, 1:]] + leaning).argmax(axis=1)

    def representations(self):
        return {"sample": self.values.copy()}
