import stimeq_lib as sq
from stimeq_lib.studies import sequential_training as sequential

SMALL = {"classes": 3, "members": 3, "structures": "LS", "relations": "select-reject", "seeds": 4}


def counts_for(negatives):
    params = sequential.Params.checked(SMALL | {"negatives": negatives, "agents": "probabilistic"})
    return params, sequential.train_sample_by_sample(params)


def test_a_step_unlocks_its_own_sample_and_no_other():
    params, counts = counts_for("biased")
    unlocked = counts.eval("0 < trained_at <= step")
    assert counts[unlocked].eval("n_correct == n_trials").all()
    assert counts[~unlocked].groupby(["seed", "test", "sample"])["n_correct"].nunique().max() == 1
    assert counts.groupby("sample")["trained_at"].first().tolist() == [1, 2, 3, 4, 5, 6, 0, 0, 0]
    assert set(sequential.judge_claims(counts)["verdict"]) == {"replicated"}

    (design,) = params.batch.designs()
    at_once = sq.simulate(design, seed=2).responses.query("test != 'baseline'")["is_correct"].sum()
    assert (
        counts.query("seed == 2 and step == 6 and schedule == 'alone' and test != 'baseline'")[
            "n_correct"
        ].sum()
        == at_once
    )
    image = sequential.unlocking(counts, params, design, "probabilistic").axes[0].images[0].get_array()
    assert (image[1, 2:] == 1).all() and image[1, 1] < 1  # A2 is trained at step 2


def test_a_learner_that_ends_without_baseline_tests_nothing():
    agents = {"ffn": {"hidden_units": 4, "max_epochs": 0}}
    counts = sequential.train_sample_by_sample(sequential.Params.checked(SMALL | {"agents": agents}))
    assert set(sequential.judge_claims(counts)["verdict"]) == {"not tested"}


def test_standard_negatives_unlock_nothing():
    claims = sequential.judge_claims(counts_for("standard")[1])
    assert set(claims[claims["claim"].str.contains("passes")]["verdict"]) == {"not replicated"}
