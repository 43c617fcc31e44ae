"""What `interface.yml` records, and how each kind of thing is described there."""

import dataclasses
import inspect
import io
import json
import re
from pathlib import Path

import pandas as pd
from ipywidgets import Widget
from matplotlib.figure import Figure
from pydantic import BaseModel

from tests.released.examples import NETWORKS, OTHER_AGENTS, PACKAGES, Examples
from tests.released.workbook import files_in, read_table, stimeq

COMMANDS = ["run", "init", "trials", "audit", "export", "score"]
FOREIGN_BASES = {"Figure": Figure, "Widget": Widget, "BaseModel": BaseModel, "tuple": tuple}

OBJECTS = [
    *("design", "run", "outcome", "results", "reading", "cohort", "exported", "people"),
    *("sequential_params", "vector_params", "study", "sc_params", "gradients", "group"),
    "run.training",
    "run.settings",
    "outcome.cell",
    "results.params",
    "reading.stages[0]",
    "reading.tests[0]",
    "Tally(sq.agent_settings(Tally), 18, 3, 0)",
    "Rote(sq.AgentSettings(), 18, 3, 0)",
    "views.table(outcome.scores, 'Scores.')",
    "views.relation_matrix(design)",
    "views.Explorer()",
    "protocols.Params.stored_in('outputs/cohort')",
    "report.Params.stored_in('outputs/reading_scores')",
    "study.params",
    "study.params.structure",
    "study.fitted_model('alcovec', 2008)",
    "rpe.Playground(study)",
    "sc.Signal(20, 0.6)",
    "sc.Explorer(sc_params)",
    "group.translation_test",
    "group.networks[0]",
]
"""Their attributes are pinned, with the signature of each method and the columns of each table."""

TABLES = [
    "sq.against_exclusion(outcome.scores, [design])",
    "sq.against_published(results.scores, [paper])",
    "sq.audit(design)",
    "sq.audit(reading)",
    "sq.audit_trials(design)",
    "sq.audit_trials(reading)",
    "sq.break_down(outcome.pairs, design, ['direction', 'nodes'])",
    "sq.describe_pairs(design)",
    "sq.example_trials(design)",
    "sq.judge_claims(results.scores)",
    "sq.make_trials(design)",
    "sq.mean_scores(outcome.scores)",
    "sq.pair_accuracy(outcome.pairs)",
    "sq.published_scores()",
    "sq.score_pairs(run.responses)",
    "sq.score_tests(outcome.pairs)",
    "sq.seed_spread(outcome.scores)",
    "sq.trained_relations(design)",
    "run.settings.table()",
    "reading.possible_trials()",
    "cohort.scores()",
    "cohort.scores(['stage', 'test', 'nodes', 'sample_member', 'comparison_member'], 'untrained')",
    "simulated.responses",
    "people.scores()",
    "people.scores(['stage', 'block', 'test', 'nodes', 'shortcut_free', 'sample_member'])",
    "counts",
    "sequential.judge_claims(counts)",
    "similarities",
    "representations.measure_clustering(stored_similarities, stored_vector_params)",
    "views.audit_table(design).data",
    "views.built_in_table(['probabilistic'], outcome.scores, '').data",
    "views.claims_table(results).data",
    "views.comparison_table(results).data",
    "views.completeness(results).data",
    "views.near_mastery_table(results).data",
    "views.nodes_table(cohort).data",
    "views.pair_table(outcome).data",
    "views.protocol_scores(cohort).data",
    "views.protocol_table(reading).data",
    "views.score_table(outcome).data",
    "views.settings_table(run.settings).data",
    "views.size_table(results, sq.paper_size_results()).data",
    "views.spread_table(outcome.scores, ['agent'], 'test', '').data",
    "views.stages_table(cohort).data",
    *(
        f"report.{name}_table(people).data"
        for name in ("blocks", "group", "individual", "nodes", "shortcuts", "strategy", "training")
    ),
    "report.strategy_counts(people).data",
    *(
        f"rpe.tables.{name}(study).data"
        for name in ("claims", "clusters", "fits", "recovered_models", "recovered_parameters", "settings")
    ),
    *(f"rpe.tables.{name}(study).data" for name in ("transfer", "values", "values_1998")),
    "rpe.tables.model_settings('atrium').data",
    *(f"sc.tables.{name}(gradients).data" for name in ("claims", "intensity", "peak_shift")),
    "sc.tables.settings(sc_params).data",
    "sc.tables.variants({'default': gradients}).data",
]

PRINTED_TABLES = [
    "trials inputs/condition.yml",
    "trials inputs/reading.yml",
    "audit inputs/condition.yml --trials",
]

WRITERS = [
    "sq.run_cell(design, 'probabilistic', folder=folder)",
    "protocols.save_results(cohort, folder)",
    "report.save_tables(people, folder)",
    "study.save(folder)",
    "gradients.save(folder)",
    "views.relation_matrix(design).save(folder, 'relations')",
    "stimeq(f'export inputs/reading.yml --out {folder}')",
    "stimeq(f'export inputs/chain.yml --out {folder} --format pymts')",
    "sq.simulate_participants(exported, file=folder / 'log.csv')",
]

SETTINGS = [
    *(f"sq.agent_settings('{agent}', given).model_dump()" for agent in (*NETWORKS, *OTHER_AGENTS)),
    "sc.Params.checked(given).model_dump()",
    "rpe.Params.checked(given).model_dump()",
    "sequential.Params.checked({'agents': ['eps']} | given).model_dump()",
    "representations.Params.checked({'agents': ['ffn']} | given).model_dump()",
]
"""With nothing `given`, each yields its defaults."""

VALUES = [
    "sq.read_params('inputs/bare_batch.yml').to_dict()",
    "sq.read_params('inputs/controls.yml').to_dict()",
    *(
        f"sq.read_protocol('inputs/{name}.yml').{part}"
        for name in ("bare_protocol", "reading", "chain")
        for part in ("design", "stimuli", "stages", "tests")
    ),
    *(f"sq.preset('{agent}', '{size}')" for agent in NETWORKS for size in ("laptop", "paper", "smoke")),
    *(
        f"rpe.tables.model_settings('{model}').data['value'].to_dict()"
        for model in ("alcove", "alcovec", "atrium", "atrium-1998")
    ),
    "sq.score_participants('inputs/condition.yml', 'inputs/keyed_log.csv', 'inputs/columns.yml')"
    ".responses[['participant', 'phase', 'sample', 'response', 'is_correct']].to_csv(index=False).split()",
]
"""What the keys of each kind of params file mean."""


def record():
    examples = Examples()
    return {
        "signatures": {name: signature(value) for name, value in public_names()},
        "objects": {each: attributes(examples(each)) for each in OBJECTS},
        "tables": {each: columns(examples(each)) for each in TABLES},
        "flags": {command: flags(command) for command in COMMANDS},
        "printed tables": {command: printed_columns(command) for command in PRINTED_TABLES},
        "files": {each: written(examples, each, Path(f"files{i}")) for i, each in enumerate(WRITERS)},
        "settings": {each: plain(examples(each, given={})) for each in SETTINGS},
        "values": {each: plain(examples(each)) for each in VALUES},
    }


def public_names():
    for prefix, package in PACKAGES.items():
        for name in package.__all__:
            value = getattr(package, name)
            if not inspect.ismodule(value):
                yield f"{prefix}.{name}", value
                continue
            for inner, function in inspect.getmembers(value, inspect.isfunction):
                if function.__module__ == value.__name__ and not inner.startswith("_"):
                    yield f"{prefix}.{name}.{inner}", function


def signature(function):
    """As in source, without types: `["design", "seeds=1", "*", "device='auto'"]`."""
    if inspect.isclass(function) and issubclass(function, Exception):
        return []
    words = []
    for name, parameter in inspect.signature(function).parameters.items():
        keyword = parameter.kind in (parameter.KEYWORD_ONLY, parameter.VAR_KEYWORD)
        if keyword and "*" not in words:
            words.append("*")
        if parameter.kind in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD):
            words.append("**keywords" if keyword else "*arguments")
        elif parameter.default is parameter.empty:
            words.append(name)
        else:
            words.append(f"{name}={_default(parameter.default)}")
        if parameter.kind is parameter.POSITIONAL_ONLY:
            words.append("/")
    return words


def _default(value):
    """One that is too long to spell out is pinned under `settings`."""
    if isinstance(value, list | tuple):
        return repr(list(value))
    return repr(value) if isinstance(value, str | int | float | None) else "..."


def attributes(value):
    """What stimeq gives an object, leaving out what it inherits from other libraries."""
    ours = [kind for kind in type(value).__mro__ if kind.__module__.startswith("stimeq_lib")]
    names = {name for kind in ours for name in (*vars(kind), *inspect.get_annotations(kind))}
    if not isinstance(value, Figure):
        names |= set(getattr(value, "__dict__", ())) - set(getattr(value, "trait_names", list)())
    names -= {"model_config", "model_post_init", "set"}  # pydantic and matplotlib put these on subclasses
    found = {name: getattr(value, name) for name in sorted(names) if not name.startswith("_")}
    return {
        "is a": [name for name, base in FOREIGN_BASES.items() if isinstance(value, base)],
        "attributes": list(found),
        "tables": {name: columns(each) for name, each in found.items() if isinstance(each, pd.DataFrame)},
        "methods": {name: signature(each) for name, each in found.items() if inspect.isroutine(each)},
    }


def columns(table):
    """The index's names come first, in brackets."""
    headings = [" / ".join(map(str, name)) if isinstance(name, tuple) else str(name) for name in table]
    return [*(f"[{name}]" for name in table.index.names if name), *headings]


def flags(command):
    options = stimeq(f"{command} --help").partition("Options")[2]
    return re.findall(r"(?<![\w-])--[a-z][\w-]*", options)


def printed_columns(command):
    return columns(pd.read_csv(io.StringIO(stimeq(command))))


def written(examples, writer, folder):
    folder.mkdir(exist_ok=True)
    examples(writer, folder=folder)
    return layout(folder)


def layout(folder):
    """Each file, with its columns if it is a table, or its keys if it is a record."""

    def headings(path):
        if path.suffix == ".json":
            return list(json.loads(path.read_bytes()))
        return columns(read_table(path)) if path.suffix in (".csv", ".parquet") else []

    return {name: headings(folder / name) for name in files_in(folder)}


def plain(value):
    """As YAML can hold it. A protocol's blocks are told by their public attributes."""
    if isinstance(value, BaseModel):
        return plain(value.model_dump())
    if hasattr(value, "n_trials"):
        names = ("name", "n_trials", "mastery", "max_blocks", "fixed")
        return {name: getattr(value, name) for name in names if hasattr(value, name)}
    if dataclasses.is_dataclass(value):
        return plain(dataclasses.asdict(value))
    if hasattr(value, "items"):
        return {key: plain(each) for key, each in value.items()}
    return [plain(each) for each in value] if isinstance(value, list | tuple) else value
