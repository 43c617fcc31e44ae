import re

import nbformat
import numpy as np
import pandas as pd
import pytest

import stimeq_lib as sq
from tests.findings.stored import output, row
from tests.helpers import ROOT, protocol_from

START = "notebooks/00_start.ipynb"
PROCEDURE = "notebooks/01_procedure.ipynb"
AGENTS = "notebooks/02_agents.ipynb"
EXPLORER = "notebooks/03_explorer.ipynb"
TUTORIAL = "notebooks/11_tutorial.ipynb"
PEOPLE = "notebooks/12_people.ipynb"

STANDARD = sq.Design("LS", "select-reject", "standard")
BIASED = sq.Design("LS", "select-reject", "biased")
SMALL = sq.Design("LS", "select-reject", "biased", classes=3, members=4)
CONDITION = ["structure", "relation", "negatives"]
TESTS = ["reflexivity", "symmetry", "transitivity"]
CHANCE = 1 / 3


def networks_that_pass_alone(scores):
    scores = scores[scores["test"].isin(TESTS)].pivot_table("accuracy", [*CONDITION, "test"], "agent")
    alone = scores[scores.pop("probabilistic") < 0.7].stack()
    assert scores.query("negatives == 'standard'").stack().ge(0.7).sum() == (alone >= 0.7).sum()
    return alone[alone >= 0.7]


def test_where_networks_pass(says):
    ours = sq.Results().scores
    assert networks_that_pass_alone(ours).empty
    ((cell, score),) = networks_that_pass_alone(sq.published_scores()).items()
    assert cell[2:] == ("standard", "symmetry", "gpt")
    gpt = sq.mean_scores(ours).loc["LS", "select-reject", "biased", "gpt"][TESTS]
    assert (gpt > sq.audit(BIASED)["exclusion"] + 0.1).all()
    says(
        START,
        "With one exception, wherever a network reaches 0.70 the negatives are biased",
        f"GPT's published {score:.2f} on symmetry with standard negatives",
        "in the linear series our GPT scores higher than exclusion does",
        f"the {len(sq.mean_scores(ours))} simulations",
        whole=True,
    )


def test_what_baseline_shows(says):
    standard, biased = (sq.trained_relations(design).loc["A1"] for design in (STANDARD, BIASED))
    assert list(standard[["C1", "C2", "C3"]]) == [0, 0, 0]
    assert list(biased[["C1", "C2", "C3"]]) == [0, -1, -1]
    pairs = sq.describe_pairs(STANDARD).set_index(["sample_member", "comparison_member"])
    assert pairs.loc[("A", "C"), "two_step"] == 1
    trials = sq.make_trials(STANDARD).query("test == 'baseline' and sample == 'A1'")
    swapped = sq.make_trials(sq.Design("LS", "select-only", "biased"))["comparison_1"]
    dummies = sorted(name for name in set(swapped) if name.startswith("Z"))
    says(
        PROCEDURE,
        f"That makes {len(trials)} trials",
        f"all {(biased == -1).sum()} stimuli of the other classes",
        f"named {dummies[0]} to {dummies[-1]}",
        "With standard negatives, nothing. With biased negatives C2 and C3 have both been rejected",
        "Standard negatives leave another cue, which needs no feedback",
        whole=True,
    )


def test_the_probabilistic_agent_excludes(says):
    scores, pairs = output(AGENTS, "score_table(probabilistic)"), output(AGENTS, "pair_table(")
    assert all(0.7 <= row(scores, test)[1] < 0.9 for test in TESTS)
    assert {score for sample in "ABC" for score in row(pairs, sample)} == {1}
    assert row(pairs, "D") == pytest.approx([CHANCE] * 4, abs=0.05)
    says(
        AGENTS,
        "It reaches near-mastery on all three tests",
        "With A, B or C as the sample it is perfect",
        "and there it guesses",
        whole=True,
    )


def test_row_d(says):
    pairs = sq.describe_pairs(SMALL).assign(last=lambda pairs: pairs["sample_member"] == "D")
    last = pairs[pairs["last"]]
    assert np.allclose(last["exclusion"], CHANCE) and np.allclose(last["chain"], 1)
    share, table = pairs.groupby("test")["last"].mean()[TESTS], output(AGENTS, "Networks: reduced, 1 seed")
    # What row D scores if the other rows are perfect, and so the least that it can score.
    ffn, gpt, bert = (1 - (1 - np.array(row(table, name)[-3:])) / share for name in ("ffn", "gpt", "bert"))
    assert (ffn - CHANCE).abs().max() < 0.15
    assert min(*gpt, *bert) > 0.6
    says(
        AGENTS,
        "The FFN is near chance there",
        "The transformers are well above it in this run",
        "other shortcuts solve row D",
    )


def test_select_only_scores_collapse(says):
    table = output(AGENTS, "Select-only, 3 classes of 4")
    scores = {agent: row(table, agent)[-4:] for agent in ("probabilistic", "ffn", "gpt", "bert")}
    assert all(baseline >= 0.9 and max(tests) < 0.6 for baseline, *tests in scores.values())
    assert max(scores["gpt"][1:]) < 0.2
    gpt = sq.Results().scores.query("agent == 'gpt' and relation == 'select-only' and accuracy < 0.2")
    assert gpt["invalid_rate"].min() > CHANCE
    says(AGENTS, "They do collapse", "can even fall below the chance level", "name a stimulus instead")


def test_the_ffn_fails_where_a_is_the_sample(says):
    outcome = sq.Results().outcome(sq.Design("MTO", "select-reject", "biased"), "ffn")
    scores, pairs = outcome.scores.set_index("test")["accuracy"], outcome.pairs
    assert scores["symmetry"] < 0.7 <= scores["transitivity"]
    assert (pairs["n_correct"] / pairs["n_trials"] < 0.7).equals(pairs["sample_member"] == "A")
    assert set(pairs.query("test == 'symmetry'")["sample_member"]) == {"A"}
    says(
        EXPLORER,
        "The FFN passes transitivity and fails symmetry",
        "it fails wherever A is the sample",
        whole=True,
    )


def test_the_tutorials_audits(says, tmp_path):
    code = "\n".join(cell.source for cell in nbformat.read(ROOT / TUTORIAL, 4).cells)
    plan, chain = (
        sq.audit(protocol_from(re.search(pattern, code, re.S)[1], tmp_path))
        for pattern in (r'\nplan = """(.*?)"""', r'\nchain = "(.*?)"')
    )
    assert np.allclose(plan.drop(columns=["n_trials", "solved", "verdict"]), CHANCE)
    assert len(chain) == 2 and np.allclose(chain[["exclusion", "chain"]], 1)
    says(
        TUTORIAL,
        "No shortcut beats guessing, so",
        "both tests can be passed by ruling out what was rejected in training, or with no feedback at all",
        whole=True,
    )


def test_the_export_and_its_first_participants(says):
    exported = sq.export_design(BIASED, participants=2, block_length=60)  # each has a seed of their own
    assert (exported.audit["exclusion"] >= 0.7).all() and np.allclose(exported.audit["chain"], 1)
    assert re.search(r"shows (\d+) of \1 select and (\d+) of \2 reject", output(PEOPLE, "exported.notes"))
    last = sq.describe_pairs(BIASED).query("sample_member == 'F'")
    assert np.allclose(last["exclusion"], CHANCE) and np.allclose(last["chain"], 1)

    responses = sq.simulate_participants(exported, lapse=0.2).responses.query("test != 'baseline'")
    scores = responses.groupby(["participant", "simulated"])["is_correct"].mean()
    bottom = responses.query("sample_member == 'F'").groupby("participant")["is_correct"].mean()
    lesser = output(PEOPLE, "rarer =")
    assert scores.min() >= 0.7 and bottom["P002"] < 0.5 and bottom["P001"] >= 0.7
    says(
        PEOPLE,
        f"{BIASED.trial_counts['baseline']:,} baseline trials",
        "exclusion passes every test. It cannot help when F is the sample",
        "{} follows {} and {} {}.".format(*scores.index[0], *scores.index[1]),
        "both pass, with {:.2f} and {:.2f}, and the bottom row gives P002 away".format(*scores),
        "someone who followed chains of showings would choose just as equivalence does",
        "{:.0f} of 20 with partial classes. Co-occurrence is named outright for {:.0f} of 20".format(
            row(lesser, "partial classes")[2], row(lesser, "co-occurrence")[0]
        ),
        whole=True,
    )


def strategy_counts(code):
    _, header, *lines = output(PEOPLE, code).splitlines()
    made_by = [name.strip() for name in header.split("generated by")[1:]]
    rows = [line.rsplit(maxsplit=len(made_by)) for line in lines]
    return pd.DataFrame(rows, columns=["verdict", *made_by]).set_index("verdict").astype(int)


def test_strategies_are_recovered(says):
    four, two = strategy_counts("strategy_counts(people)"), strategy_counts("two_classes =")
    assert all(made_by in verdict for (verdict, made_by), n in four.stack().items() if n)
    blind = "{} or guessing (the design cannot tell them apart)".format
    assert four.filter(like="reject control or guessing", axis=0)["reject control"].sum() == 20
    assert two.loc[blind("exclusion"), "exclusion"] == two["exclusion"].sum()
    assert two.loc["reject control", "reject control"] == two["reject control"].sum()
    both = four[["equivalence", "exclusion"]].sum(axis=1)
    parted = both.drop(both.filter(like="equivalence or exclusion").index).sum()
    says(
        PEOPLE,
        "Nobody is given a wrong strategy",
        f"for {parted} of those {both.sum()} participants",
        "Nor can it part reject control from guessing",
        "reject control shows plainly, and exclusion predicts nothing but guessing",
    )
    rare = strategy_counts("rarer =")
    assert "equivalence" not in rare.index
    says(
        PEOPLE,
        f"All {rare.loc['own classes', 'own classes']} with classes of their own are recognised",
        f"{rare.loc['partial classes', 'partial classes']} of 20 with partial classes",
        "outright for {} of 20, and for {} the".format(
            *rare["co-occurrence"][["co-occurrence", "none fits"]]
        ),
    )
