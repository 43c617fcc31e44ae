import pandas as pd

import stimeq_lib as sq

NOTEBOOK = "notebooks/06_many_seeds.ipynb"
PASSED = ("LS", "select-reject", "biased")
STANDARD = ("LS", "select-reject", "standard")


def outside(table):
    n = (table["published is"] != "typical").sum()
    return f"{n} of {len(table)}", f"where {0.05 * len(table):.0f} are expected"


def test_paper_size_is_nearer_to_the_paper(notebook, says):
    n = notebook(6)
    (count, r, gap), (_, reduced_r, reduced_gap) = n.agreement.to_numpy()
    assert r > reduced_r and gap < reduced_gap
    assert set(sq.judge_claims(n.mixed)["verdict"]) == {"replicated"}
    assert n.full.scores["mastered"].all()
    largest = n.gaps["gap"].abs().idxmax()
    assert largest == ("OTM", "select-reject", "biased", "gpt", "transitivity")
    says(
        "docs/findings.md#At paper size",
        f"{count:.0f} mean test scores correlate {r:.2f} with the published ones",
        f"a mean gap of {gap:.3f}",
        f"reduced networks give {reduced_r:.2f} and {reduced_gap:.3f}",
        f"{n.gaps.loc[largest, 'mean']:.2f} against a published {n.gaps.loc[largest, 'published']:.2f}",
        whole=True,
    )
    says("README.md", f"correlate {r:.2f} with the published ones; reduced, {reduced_r:.2f}")


def test_the_claims_in_the_readme(notebook, says):
    n = notebook(6)
    columns = [
        sq.judge_claims(scores)["verdict"] for scores in (sq.Results().scores, n.results.scores, n.mixed)
    ]
    assert [list(column[column != "replicated"].index) for column in columns] == [[], [1], []]
    baseline = n.results.scores.query("test == 'baseline'")
    assert list(baseline.query("not mastered")["agent"]) == ["bert"]
    says("README.md", f"**not replicated**: {baseline['mastered'].sum()} of {len(baseline)} runs do")
    says(NOTEBOOK, f"one run in {len(baseline)}")


def test_too_many_published_scores_are_atypical(notebook, says):
    n = notebook(6)
    transformers = n.published.query("agent in ['gpt', 'bert']")
    says(
        "docs/findings.md#More published scores",
        "{} published test scores lie outside that range, {}".format(*outside(n.published)),
        f"ranges are {(transformers['high'] - transformers['low']).mean():.2f} wide",
        "{} lie outside, {}".format(*outside(n.gaps)),
        whole=True,
    )


def test_the_notebook(notebook, says):
    n = notebook(6)
    (count, r, gap), (_, reduced_r, reduced_gap) = n.agreement.to_numpy()
    bert = n.spread.loc[*STANDARD, "bert", "symmetry"]
    exclusion = n.exact["exact"].reindex(n.passing.index)
    assert list(exclusion[exclusion < 0.7].index) == [(*STANDARD, "bert", "symmetry")]
    assert bert["low"] < 0.7 < bert["mean"]
    assert list(sq.mean_scores(n.counting).iloc[0]["reflexivity":] > 0.7) == [False, True, False]

    transformers = n.published.query("agent in ['gpt', 'bert']")
    gpt = (*PASSED, "gpt", "reflexivity")
    atypical = n.published.query("agent == 'probabilistic' and `published is` != 'typical'")
    again = sq.against_published(n.more, [n.design])["published is"]
    assert list(atypical.index) == list(again.index) and (again == "typical").sum() == 2

    above = n.exact[n.exact["mean is"] == "above"].reset_index()
    assert set(n.exact.query("agent == 'probabilistic'")["mean is"]) == {"in line"}
    assert len(above.merge(pd.DataFrame([sq.Design(*PASSED).condition | {"agent": "gpt"}]))) == 3
    assert (len(above), len(above.query("negatives == 'standard' and test == 'symmetry'"))) == (5, 2)
    assert "ffn" not in set(above["agent"])
    says(
        NOTEBOOK,
        f"{count:.0f} means correlate {r:.2f} with the published scores, and lie {gap:.2f} from them",
        f"they give {reduced_r:.2f} and {reduced_gap:.2f}",
        f"{bert['mean']:.2f}, but its interval ({bert['low']:.2f}–{bert['high']:.2f})",
        f"at paper size it is {n.gaps.loc[*STANDARD, 'bert', 'symmetry']['mean']:.2f}",
        "{}, {}".format(*outside(n.published)),
        f"ranges are {(transformers['high'] - transformers['low']).mean():.2f} wide",
        f"Of the {len(n.far)} large differences, {len(n.far.index.intersection(transformers.index))} are",
        f"has {n.published.loc[gpt, 'published']:.2f} on reflexivity; ours has "
        f"{n.published.loc[gpt, 'mean']:.2f} reduced, and {n.gaps.loc[gpt, 'mean']:.2f} at paper size",
        "{} published scores lie outside our range, {}".format(*outside(n.gaps)),
        f"The {(n.exact['mean is'] == 'below').sum()} means below it",
        whole=True,
    )


def test_the_papers_ffn_stays_at_chance_after_standard_training(says):
    results = sq.Results("outputs/reference/paper_ffn_standard")
    assert results.label() == "paper size, 1 seed" and results.scores["mastered"].all()
    assert results.runs["stopped"].tolist() == ["reached target_rmse"] * 9
    tests = "agent == 'ffn' and negatives == 'standard' and test != 'baseline'"
    ours, published = (each.query(tests)["accuracy"] for each in (results.scores, sq.published_scores()))
    says(
        "docs/findings.md#The paper's FFN",
        f"{results.runs['trained_for'].min():,} to {results.runs['trained_for'].max():,} epochs",
        f"then {ours.min():.2f} to {ours.max():.2f}",
        f"ones {published.min():.2f} to {published.max():.2f}",
        "100 of the paper's",
        whole=True,
    )
