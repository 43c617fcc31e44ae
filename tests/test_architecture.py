import ast
import re
import subprocess
import sys
import tomllib

import yaml

from tests.helpers import ROOT

LAYERS = [
    {"errors", "files", "settings", "spelling", "table_file", "workbook"},
    {"mts", "agents"},
    {"analysis", "checkpoints"},
    {"simulation"},
    {"procedure"},
    {"batch"},
    {"labs"},
    {"views"},
    {"studies"},
    {"cli", "__init__"},
    {"__main__"},
]
LEVEL = {name: level for level, names in enumerate(LAYERS) for name in names}


def imports(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".") for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from ([*node.module.split("."), alias.name] for alias in node.names)


def test_imports_point_against_the_flow_of_data():
    for path in (ROOT / "stimeq_lib").rglob("*.py"):
        part = path.relative_to(ROOT / "stimeq_lib").parts[0].removesuffix(".py")
        for other in {names[1] for names in imports(path) if names[0] == "stimeq_lib"} - {part}:
            assert LEVEL[other] < max(LEVEL[part], 1), f"{path.name} imports {other}"


def test_trials_need_only_numpy_and_pandas():
    used = {names[0] for path in (ROOT / "stimeq_lib/mts").glob("*.py") for names in imports(path)}
    assert used - sys.stdlib_module_names == {"numpy", "pandas", "stimeq_lib"}


def test_nothing_is_pickled():
    used = {names[0] for path in (ROOT / "stimeq_lib").rglob("*.py") for names in imports(path)}
    assert not used & {"pickle", "shelve", "joblib"}


def test_making_trials_and_reading_results_load_neither_torch_nor_numba():
    program = """
import sys, stimeq_lib as sq, stimeq_lib.cli, stimeq_lib.views
sq.make_trials(sq.Design()), sq.Results().scores, sq.preset("gpt"), sq.simulate(sq.Design())
print({"torch", "numba"} & set(sys.modules))
"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "set()"


def test_conda_and_pip_install_the_same_packages():
    required = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]["dependencies"]
    conda = yaml.safe_load((ROOT / "environment.yml").read_text())["dependencies"]
    renamed = {str(name).replace("pytorch", "torch").replace("-base", "") for name in conda}
    assert {name.lower() for name in required} <= renamed
    pinned = set(re.findall(r"^([\w-]+)==", (ROOT / "constraints.txt").read_text().lower(), re.M))
    assert {name.lower().split(">")[0] for name in required} <= pinned
