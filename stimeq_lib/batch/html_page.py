"""An executed notebook as one HTML page that needs no network."""

from html import escape
from pathlib import Path

from nbconvert import HTMLExporter

PAGE = """\
<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title}</title>
<style>
body {{ font: 16px/1.5 system-ui, sans-serif; max-width: 62rem; margin: 2rem auto; padding: 0 1rem }}
h2 {{ margin-top: 2.5rem }}
img {{ max-width: 100%; height: auto }}
pre {{ white-space: pre-wrap }}
table {{ border-collapse: collapse; font-size: 0.85rem; margin: 1rem 0 }}
th, td {{ padding: 0.2rem 0.5rem; border-bottom: 1px solid #ddd; text-align: left }}
.output_html {{ overflow-x: auto }}
.anchor-link, .prompt {{ display: none }}
</style>
</head>
<body>
{body}
</body>
</html>
"""


def html_page(notebook: Path, title: str) -> bytes:
    """The prose, tables and figures, without the code."""
    exporter = HTMLExporter(template_name="basic", exclude_input=True, exclude_output_prompt=True)
    body, _ = exporter.from_filename(str(notebook))
    return PAGE.format(title=escape(title), body=body).encode()
