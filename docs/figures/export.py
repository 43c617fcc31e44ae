"""Copy here the figure of each notebook cell that is tagged `figure:NAME`. `make notebooks` runs this."""

import base64
from pathlib import Path

import nbformat

HERE = Path(__file__).resolve().parent
NOTEBOOKS = HERE.parents[1] / "notebooks"

for path in sorted([*NOTEBOOKS.glob("*.ipynb"), *NOTEBOOKS.glob("templates/*.ipynb")]):
    for cell in nbformat.read(path, as_version=4).cells:
        for tag in cell.metadata.get("tags", []):
            if tag.startswith("figure:"):
                image = base64.b64decode(cell.outputs[-1].data["image/png"])
                (HERE / f"{tag.removeprefix('figure:')}.png").write_bytes(image)
