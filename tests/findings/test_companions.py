import re

import numpy as np
import pandas as pd
import pytest

from stimeq_lib.studies.rule_plus_exception import Study, recovery, tables, transfer_1998
from stimeq_lib.studies.rule_plus_exception.claims import WEAK
from stimeq_lib.studies.rule_plus_exception.comparison import learning_curves
from stimeq_lib.studies.rule_plus_exception.experiments import FINAL_ACCURACY_1998
from stimeq_lib.studies.rule_plus_exception.search import RANGES
from tests.findings.stored import output
from tests.helpers import ROOT
from tests.studies.rule_plus_exception import test_people as shepard

RULES = "notebooks/04_rule_plus_exception.ipynb"
RULES_PAGE = "docs/rule_plus_exception.md#Results"
CONTROL = "notebooks/05_stimulus_control.ipynb"
CONTROL_PAGE = "docs/stimulus_control.md#Verdicts"
PROCEDURES = ["back-propagation", "evolution"]
WORDS = ["no", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"]


@pytest.fixture(scope="module")
def study():
    return Study.open()


def control(name):
    return pd.read_csv(ROOT / "outputs/reference/stimulus_control" / f"{name}.csv")


def test_who_extrapolates_by_rule(study, says):
    table, fits = tables.transfer(study).data, study.fits_1998.set_index("model")
    rmsd, sizes = table["RMSD"], fits["parameters"]
    alcove, people = table.loc["ALCOVE"], table.loc["people"]
    assert list(table.index[table["by rule"] == "no"]) == ["ALCOVE"]
    assert rmsd.dropna().astype(float).idxmin() == "ATRIUM (1998)"
    assert alcove["exception"] < 0.5 and alcove["T_E"] > alcove["T_R"] + transfer_1998.TOLERANCE
    assert set(fits["agreeing"]) == {1, 2}
    margin = f"at most {transfer_1998.TOLERANCE:.2f} more"
    rows = [
        "| {} | {} | {:.2f} | {:.2f} | {:.2f} | {} |".format(name[0].upper() + name[1:], *values)
        for name, *values in table.fillna("").itertuples()
    ]
    says(
        RULES_PAGE,
        " ".join(" ".join(rows).split()),
        f"Only one or two of the {study.params.starts_1998} starts",
    )
    says(
        RULES,
        f"People gave {people['T_E']:.0%} to T_E and {people['T_R']:.0%} to T_R",
        f"{margin} exception responses than people do, and {margin} than it gives T_R",
        "ATRIUM does, even with its published values, and once refitted it is the closest",
        "ALCOVE's best fit fails both ways",
        f"an RMSD of {rmsd['ALCOVEc']} from {WORDS[sizes['alcovec']]} parameters, "
        f"to ATRIUM's {rmsd['ATRIUM (1998)']} from {WORDS[sizes['atrium-1998']]}",
        whole=True,
    )
    says(
        "README.md",
        f"ATRIUM (RMSD {rmsd['ATRIUM (1998)']}) extrapolates by rule as people do",
        f"ALCOVE ({rmsd['ALCOVE']}) does not",
        f"so does ALCOVEc ({rmsd['ALCOVEc']})",
    )


def test_how_the_1998_fits_get_there(study, says):
    design, trials = transfer_1998.DESIGN, study.fresh_1998.trials
    curves = {
        name: learning_curves(design, trials, model.predict(design, trials)).pivot_table(
            "accuracy", "block", "kind"
        )
        for name, model in study.fitted_1998.items()
    }
    assert all(
        (curve.iloc[-1] < pd.Series(FINAL_ACCURACY_1998)[curve.columns]).all() for curve in curves.values()
    )
    alcove, alcovec = curves["alcove"]["exception"], curves["alcovec"]["exception"]
    assert alcove.iloc[-1] < alcove.iloc[-2] - 0.1 and alcove.iloc[-2] > alcove.max() - 0.02
    assert alcovec.loc[:3].max() > alcovec.max() - 0.01 and alcovec.loc[4:].min() < 0.5 < alcovec.iloc[-1]
    fixed = study.fitted_1998["alcovec"].model_copy(update={"specificity_rate": 0.0})
    assert study.fresh_1998.predict(fixed)[transfer_1998.LANDMARKS["T_E"]] > 0.5
    says(
        RULES,
        "The exception floods its corner",
        "none ends training as accurate as people did",
        "ALCOVEc peaks within three blocks, collapses and recovers",
        "ALCOVE begins to lose the exceptions just as training stops",
    )
    says(RULES_PAGE, "all three end training less accurate than people")


def test_the_simulated_participants(study, says):
    people = study.participants
    made = people["simulated_as"].value_counts()
    home = people["simulated_as"].map({"guessers": 0, "exception learners": 1, "rule learners": 2})
    alcovec = study.stimuli.query("cluster == 1 and model == 'alcovec'")
    near, near_last = (
        alcovec[(alcovec["kind"] == "T_E") & (alcovec["fitted to"] == phases)]
        for phases in ("all phases", "last phase")
    )
    assert near["miss"].all() and near["predicted"].between(0.45, 0.5).sum() == 1
    transfer = alcovec.query("`fitted to` == 'last phase' and kind in ['T', 'T_E']")["predicted"]
    strong = np.maximum(transfer, 1 - transfer) >= WEAK
    assert set(study.claims[study.claims["claim"].str.startswith("2008")]["verdict"]) == {"not tested"}
    assert study.claims["evidence"].str.contains("false of the simulation").sum() == 1
    missed = f"misses all {WORDS[len(near)]} T_E items"
    says(
        RULES,
        f"{made['exception learners']} from ATRIUM, {made['rule learners']} from a rule module alone, "
        f"and {made['guessers']} who guess",
        f"{(people['cluster'] != home).sum()} of the {len(people)} misplaced",
        f"{missed}, and on {WORDS[near['reversed'].sum()]} it leans to the exception's category",
        "(on one, barely)",
        "It departs from the paper in one respect",
        f"strong preferences on {strong.sum()} of the {len(strong)} transfer items",
    )
    says(
        RULES_PAGE,
        f"on {len(people)} simulated participants",
        f"{missed}, or {WORDS[near_last['miss'].sum()]} if fitted to the last phase alone",
    )
    says("README.md", "The 2008 claims are **not tested**")


def test_recovery(study, says):
    fits = study.recovery_fits
    picked, seeds = recovery.recovered_models(fits)[["picked", "seeds"]].sum()
    table = recovery.recovered_parameters(fits, study.candidates).set_index(["model", "parameter"])
    own, recovered = fits[fits["model"] == fits["made by"]].set_index("model"), table["recovered"]
    misses = {
        (model, name): sum(
            abs(RANGES[name].place(value) - RANGES[name].place(true)) > recovery.TOLERANCE
            for value in own.loc[model, name]
        )
        for (model, name), true in table.loc[recovered, "true"].items()
    }
    assert picked == seeds and list(table.index[~recovered]) == [("atrium", "other_bias")]
    assert {key: n for key, n in misses.items() if n} == {
        ("alcovec", "specificity_rate"): 1,
        ("atrium", "weight_rate"): 1,
    }
    fitted, true = study.fitted_model("atrium", 2008), table.loc["atrium", "true"]
    assert [fitted.salience / true["salience"], true["rule_gain"] / fitted.rule_gain] == pytest.approx(
        [10, 10], rel=0.05
    )
    says(
        RULES,
        "BIC picks the true model every time",
        f"{recovered.sum()} of the {len(table)} parameters come back",
        "though two of those miss in one seed each",
        f"a salience of {true['salience']:g} and a rule gain of {true['rule_gain']:g}",
        "each of them wrong about tenfold",
    )
    says(
        RULES_PAGE,
        f"generating model in {picked} of {seeds}",
        f"for {recovered.sum()} of {len(table)} parameters. The exception is ATRIUM's `other_bias`",
        "one seed each: ALCOVEc's `specificity_rate` and ATRIUM's `weight_rate`",
        "`rule_gain` trade off tenfold",
    )


@shepard.needs_data
def test_the_six_types(says):
    people = pd.read_csv(shepard.DATA / "nosof94.csv").pivot_table("error", "block", "type")
    alcove = pd.DataFrame(
        {kind: shepard.errors_by_block(first) for kind, first in shepard.FIRST_CATEGORY.items()}, people.index
    )
    ours, theirs = (errors[6].mean() - errors[[3, 4, 5]].mean(axis=None) for errors in (alcove, people))
    assert shepard.in_human_order(alcove.mean())
    says(
        RULES_PAGE,
        f"an SSE of {((alcove - people) ** 2).sum().sum():.3f}",
        f"harder than III to V by only {ours:.3f}, against about {theirs:.2f} in people",
    )


def test_the_verdicts_on_stimulus_control(says):
    claims = control("claims")
    verdicts = claims.pivot(index="id", columns="procedure", values="verdict")[PROCEDURES]
    failed = claims.query("verdict != 'replicated'")
    assert list(failed["id"]) == ["P2b", "P2b"]
    page = (ROOT / CONTROL_PAGE.partition("#")[0]).read_text(encoding="utf-8").replace("**", "")
    rows = re.findall(r"^\| ([PTI]\db?) \|.*\| ([\w ]+) \| ([\w ]+) \|$", page, re.M)
    assert sorted(rows) == sorted(verdicts.itertuples(name=None))
    says(CONTROL, "The paper's three claims replicate under both procedures")
    says(
        "README.md",
        f"by back-propagation and by evolution (stand-in sizes, {claims['seeds'].max()} seeds)",
        "that it holds however far S− lies, does **not**",
    )


def test_peak_shift(says):
    networks = control("networks")
    shifted = networks.query("experiment == 'peak shift'").assign(shift=lambda table: 20 - table["peak"])
    shift, height = (shifted.pivot_table(name, "procedure", "offset") for name in ("shift", "height"))
    assert all((table.diff(axis=1).iloc[:, 1:] < 0).all(axis=None) for table in (shift, height))
    wrong = shifted[shifted["shift"] < 0]
    assert set(wrong["offset"]) == {8}
    wrong = wrong["procedure"].value_counts()
    before = control("gradients").query("experiment == 'basic' and test == 'translation' and level == 28")
    (response,) = set(before["mean"].round(1))
    spread = networks.query("experiment == 'basic'").groupby("procedure")["peak"].std()
    assert spread["evolution"] > 2 * spread["back-propagation"]
    says(
        CONTROL,
        "the nearer S− is, the farther the peak moves and the higher it stands",
        f"in all {wrong['back-propagation']} back-propagation networks "
        f"and {wrong['evolution']} of the evolved",
        f"at about {response}, which is below its target",
        "Evolved networks differ more among themselves in the translation test",
    )

    def cells(values, decimals):
        return " | ".join(f"{value:.{decimals}f}" for value in values).replace("-", "−")

    (heights,) = {cells(height.loc[procedure], 2) for procedure in PROCEDURES}
    says(
        CONTROL_PAGE,
        *(f"{procedure} | {cells(shift.loc[procedure], 1)} |" for procedure in PROCEDURES),
        f"either procedure | {heights} |",
        "P2b fails at offset 8",
    )


def test_intensity(says):
    networks = control("networks")
    slopes = networks.query("experiment == 'steepness'").pivot_table(
        "steepness", "negative_intensity", "procedure"
    )
    passes = networks.query("experiment == 'speed'").pivot_table("passes", "positive_intensity", "procedure")
    gradients = control("gradients").query("test == 'intensity' and experiment in ['basic', 'reversal']")
    steps = gradients.pivot_table("mean", "level", ["experiment", "procedure"]).diff().dropna()
    assert (steps["basic"] > 0).all(axis=None) and (steps["reversal"] < 0).all(axis=None)
    assert (slopes.diff().dropna() > 0).all(axis=None) and (passes.diff().dropna() < 0).all(axis=None)
    says(
        CONTROL,
        "the response goes on rising past S+",
        "The gradient reverses when S− is the stronger stimulus (I2), and steepens as S− nears S+ (I3)",
        "A stronger S+ is learned in fewer passes",
    )


def test_which_stand_ins_matter(says):
    table = output(CONTROL, "sc.tables.variants(")
    rows = re.findall(r"^(.+?) +back-propagation +(.+?) +–\n +evolution +(.+?) +–$", table, re.M)
    assert all("P2b" in failed for _, *both in rows for failed in both)
    matter = {name: both for name, *both in rows if both != ["P2b", "P2b"]}
    assert matter == {
        "signal width 4": ["P1 P2b", "P1 P2b"],
        "background 0.05": ["P2b P3", "P2b P3"],
        "mutation size 0.1": ["P2b", "P2 P2b P3 T1 I4"],
    }
    says(
        CONTROL,
        f"P2b fails throughout. {WORDS[len(matter)].title()} changes do matter",
        "**wider signal** fails P1",
        "With more inputs it passes",
        "**dim background** fails P3",
        "for a background of 0.05",
        whole=True,
    )
    says(
        CONTROL_PAGE,
        "With `background: 0.05` the same effect is strong enough to fail P3",
        f"Of the {WORDS[len(rows)]} changes that the notebook tries, {WORDS[len(matter) - 1]} others alter",
        "`signal_width: 4` fails P1 unless the row is longer",
        "`mutation_size: 0.1` fails P2, P3, T1 and I4 under evolution",
    )
