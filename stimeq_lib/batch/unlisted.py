"""Recognise stimeq's files in a folder that has no list of them.

The first release kept none, and a copy of a folder may lack its hidden files.
"""

import json
from pathlib import Path

from stimeq_lib.batch.formats import DamagedRecordError, read_record

JSON = (".json", ".ipynb")
ENDINGS = {
    ".csv": b"\n",
    ".html": b"</html>\n",
    ".parquet": b"PAR1",
    ".pdf": b"%%EOF\n",
    ".png": b"\xaeB`\x82",
}
TABLES = {
    "batch.json": ["pairs.parquet", "scores.csv"],
    "run.json": ["responses.parquet", "pairs.parquet", "curves.parquet"],
}
IN_FOLDERS = {"figures": [], "runs": ["runs/responses.parquet"], "trials": ["trials/simulated.csv"]}


def recognise(folder: Path, record: str) -> list[str]:
    """The files that a sound record implies. Where there is none, nothing is ours."""
    try:
        stored = read_record(folder / record)
    except (FileNotFoundError, NotADirectoryError, IsADirectoryError, DamagedRecordError):
        return []
    if "params" not in stored and "runs" not in stored:
        return []
    names = [record, *(TABLES.get(record, []) if stored.get("runs") or "params" in stored else [])]
    for name in stored.get("files", []):  # a study lists its files and folders
        names += IN_FOLDERS.get(name, [name])
    notebooks = ("simulation.ipynb", "summary.ipynb", "failed.ipynb")
    names += [name for name in notebooks if b'"papermill"' in _content(folder / name)]
    if record == "batch.json" and "summary.ipynb" in names:
        names.append("summary.html")
    for pdf in sorted(folder.glob("figures/*.pdf")):
        if (
            b"Matplotlib" in (content := _content(pdf)) and b"/CreationDate" not in content
        ):  # ours lack a date
            names += [f"figures/{pdf.name}", f"figures/{pdf.stem}.png"]
    return names


def looks_whole(path: Path) -> bool:
    """Whether a file ends as one of its kind does. A copy of a user's input may end in any way."""
    if not path.is_file():
        return False
    if path.suffix in JSON:
        try:
            return isinstance(json.loads(path.read_bytes()), dict)
        except ValueError:
            return False
    ending = b"" if path.name.startswith("input_") else ENDINGS.get(path.suffix, b"")
    with path.open("rb") as file:
        file.seek(max(0, path.stat().st_size - len(ending)))
        return file.read() == ending


def _content(path: Path) -> bytes:
    return path.read_bytes() if path.is_file() else b""
