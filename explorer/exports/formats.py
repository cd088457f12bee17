"""The export formats. Writers are imported on use, so listing the formats costs nothing."""

from __future__ import annotations

from dataclasses import dataclass
from pkgutil import resolve_name
from typing import TYPE_CHECKING

from explorer.schema import ExplorerError

if TYPE_CHECKING:
    from explorer.cart.model import Model
    from explorer.run import Run


@dataclass(frozen=True)
class Format:
    """One export format: how it is offered, and the function that writes it."""

    label: str
    about: str
    suffix: str
    mime: str
    writer: str
    needs_data: bool = False
    """Whether the writer takes a run, with its rows and scores, or only the model."""
    model_writer: str = ""
    """For a format that needs data, the writer of what can be said without."""

    def of_run(self, run: Run, **options: object) -> bytes:
        """A run in this format. `options` go to the writer, such as the report's `include_rows`."""
        return self._write(self.writer, run if self.needs_data else run.model, **options)

    def of_model(self, model: Model, **options: object) -> bytes:
        """A model in this format, without the scores that take rows."""
        if self.needs_data and not self.model_writer:
            raise ExplorerError(f"{self.label} needs the rows too. Use of_run, with a Run.")
        return self._write(self.model_writer or self.writer, model, **options)

    def _write(self, writer: str, source: Run | Model, **options: object) -> bytes:
        content = resolve_name(f"explorer.exports.{writer}")(source, **options)
        return content if isinstance(content, bytes) else content.encode()


DIALECTS = {
    "duckdb": "DuckDB",
    "sqlite": "SQLite",
    "postgres": "PostgreSQL",
    "mysql": "MySQL",
    "tsql": "SQL Server",
    "bigquery": "BigQuery",
    "snowflake": "Snowflake",
}
PORTABLE = "SQLite, DuckDB and PostgreSQL"
"""Where the SQL runs if no dialect is chosen."""


def _picture(name: str, about: str, mime: str) -> Format:
    writer = f"pictures:to_{name}"
    return Format(name.upper(), about, f".{name}", mime, writer, True, writer)


PLAIN = "text/plain"
FORMATS = {
    "text": Format(
        "Text",
        "The indented tree with scores",
        ".txt",
        PLAIN,
        "text:to_text",
        True,
        "text:model_text",
    ),
    "rules": Format(
        "Rules",
        "One rule for each leaf",
        ".txt",
        PLAIN,
        "rule_table:to_rules",
        True,
        "text:model_rules",
    ),
    "segments": Format(
        "Segments", "The leaves, ranked", ".txt", PLAIN, "segments:to_segments", True
    ),
    "dot": Format("DOT", "The tree for Graphviz", ".dot", "text/vnd.graphviz", "pictures:to_dot"),
    "svg": _picture("svg", "The tree, sharp at any size", "image/svg+xml"),
    "png": _picture("png", "The tree, to paste anywhere", "image/png"),
    "pdf": _picture("pdf", "The tree, for a paper", "application/pdf"),
    "sql": Format(
        "SQL", "A query for your database", ".sql", "application/sql", "sql.query:to_sql"
    ),
    "python": Format(
        "Python", "A predict(row) function", ".py", "text/x-python", "python:to_python"
    ),
    "json": Format(
        "Model file", "To predict with later", ".json", "application/json", "model_file:to_json"
    ),
    "html": Format(
        "Report",
        "The answer on one sheet, then the detail",
        ".html",
        "text/html",
        "report:to_html",
        True,
    ),
    "interactive": Format(
        "Interactive",
        "One file with working controls",
        ".html",
        "text/html",
        "interactive.runs:to_interactive",
        True,
    ),
}
