import stimeq_lib as sq
from stimeq_lib import views


class Silent(sq.Agent):
    def train(self, lesson):
        pass

    def respond(self, trials):
        return trials[:, 0] * 0


def test_an_agent_with_no_curve_gets_a_figure_that_says_so():
    outcome = sq.run_cell(sq.Design(negatives="standard", classes=3, members=2), Silent, seeds=2)
    assert [text.get_text() for text in views.learning_curve(outcome).axes[0].texts] == [
        "This run has no learning curve."
    ]
