"""Every import path that a release's docs have shown. Add to these, and never remove one."""

from importlib import import_module

import pytest

DOCUMENTED = {
    "explorer.cart": [
        "DecisionTreeClassifier",
        "DecisionTreeRegressor",
        "RandomForestClassifier",
        "RandomForestRegressor",
    ],
    "explorer.cli": ["main"],
    "explorer.evaluation": ["grid_search"],
    "explorer.explain.candidate_table": ["candidate_table"],
    "explorer.explain.ranking": ["rank"],
    "explorer.exports.formats": ["FORMATS"],
    "explorer.exports.model_reader": ["from_json"],
    "explorer.exports.snippet": ["training_rows"],
    "explorer.locate": ["project_file"],
    "explorer.run": ["fit", "prepare"],
    "explorer.schema": ["ExplorerError"],
    "explorer.settings": ["Settings"],
    "explorer.tables.read": ["read_by_schema", "read_table"],
    "explorer.tables.samples": ["load_sample"],
    # The Export tab's snippet imports this one.
    "explorer.cart.model": ["Model"],
}


@pytest.mark.parametrize(("module", "names"), DOCUMENTED.items())
def test_documented_names_still_import(module, names):
    assert [name for name in names if not hasattr(import_module(module), name)] == []
