"""The project file: what is written comes back, and anything else gets a message."""

import io
import json
import random
import zipfile

import pytest

from explorer.project_file import MANIFEST, Project, is_project, read_project, write_project
from explorer.schema import ExplorerError
from explorer.tables.read import read_table

PARAMETERS = {"v": "2", "dataset": "upload", "file": "städte.csv", "end": "1"}
SAVED = Project(PARAMETERS, b"a,b\n1,x\n2,y\n", b"a,b\n3,x\n")


def zipped(manifest, method=zipfile.ZIP_DEFLATED, **members):
    with zipfile.ZipFile(file := io.BytesIO(), "w", method) as archive:
        archive.writestr(MANIFEST, json.dumps(manifest))
        for name, content in members.items():
            archive.writestr(name, content)
    return file.getvalue()


@pytest.mark.parametrize("project", [SAVED, Project(PARAMETERS), Project(PARAMETERS, b"0" * 2**25)])
def test_a_project_comes_back_as_it_was_saved(project):
    assert read_project(write_project(project), "p") == project


def test_a_project_and_a_table_are_not_mistaken_for_each_other():
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr("table.csv", SAVED.table)
    assert not is_project(file.getvalue())
    with pytest.raises(ExplorerError, match="not a project file"):
        read_project(SAVED.table, "t.csv")
    with pytest.raises(ExplorerError, match="project"):
        read_table(write_project(SAVED), "p")


def test_a_cut_or_changed_byte_is_refused_or_changes_nothing():
    whole, chance = write_project(SAVED), random.Random(0)
    for at in range(len(whole)):
        with pytest.raises(ExplorerError):
            read_project(whole[:at], "p")
        for byte in (0, 255, chance.randrange(256)):
            try:
                found = read_project(whole[:at] + bytes([byte]) + whole[at + 1 :], "p")
            except ExplorerError:
                continue
            assert found == SAVED, at


@pytest.mark.parametrize(
    "manifest",
    [
        [],
        {"version": "1", "tables": [], "parameters": PARAMETERS},
        {"version": 1},
        {"version": 1, "tables": [], "parameters": {}},
        {"version": 1, "tables": [], "parameters": PARAMETERS | {"max_depth": 3}},
        {"version": 1, "tables": [], "parameters": PARAMETERS | {"file": "\ud800"}},
        {"version": 1, "tables": [], "parameters": PARAMETERS | {"drawing": "0" * 2**22}},
    ],
)
def test_a_manifest_of_another_shape_is_called_damaged(manifest):
    with pytest.raises(ExplorerError, match="p is a damaged project file"):
        read_project(zipped(manifest), "p")


def test_a_newer_file_asks_for_an_upgrade():
    with pytest.raises(ExplorerError, match="newer Tree Explorer"):
        read_project(zipped({"version": 2, "work": []}), "p")


def test_a_small_file_that_unpacks_to_a_huge_one_is_refused():
    manifest = {"version": 1, "tables": ["table"], "parameters": PARAMETERS}
    with pytest.raises(ExplorerError, match="unpacks to 32 MB"):
        read_project(zipped(manifest, table=b"0" * 2**25), "p")
    with pytest.raises(ExplorerError, match="damaged"):
        read_project(zipped(manifest, zipfile.ZIP_BZIP2, table=b"0"), "p")
