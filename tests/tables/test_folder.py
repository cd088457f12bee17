import pytest

from explorer.cli import main
from explorer.schema import ExplorerError
from explorer.tables import folder as shared
from explorer.tables.limits import MAX_BYTES


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv(shared.VARIABLE, "")  # So that it is restored afterwards.
    inside = tmp_path / "class"
    (inside / "answers.csv").mkdir(parents=True)
    for name in ("week10.csv", "week2.XLSX", ".hidden.csv", "~$week2.xlsx", "notes.md"):
        (inside / name).write_text("a,b\n1,2\n")
    for path in (tmp_path / "private.csv", inside / "answers.csv" / "key.csv"):
        path.write_text("a,b\n3,4\n")
    (inside / "outward.csv").symlink_to(tmp_path / "private.csv")
    (inside / "dangling.csv").symlink_to(inside / "gone.csv")
    (inside / "loop.csv").symlink_to(inside / "loop.csv")
    shared.share(inside)
    return inside


def test_only_the_tables_directly_in_the_folder_are_offered(folder):
    assert shared.shared_names() == ["week2.XLSX", "week10.csv"]
    assert shared.shared_file("week10.csv").data == b"a,b\n1,2\n"


def test_a_name_that_is_not_offered_finds_nothing(folder):
    names = ["../private.csv", str(folder.parent / "private.csv"), "answers.csv/key.csv"]
    names += ["outward.csv", ".hidden.csv", "notes.md", "./week10.csv", "", "week10.csv\0"]
    assert [shared.shared_file(name) for name in names] == [None] * len(names)


def test_a_file_that_changes_is_another_file(folder):
    before = shared.shared_file("week10.csv")
    assert shared.shared_file("week10.csv") == before
    (folder / "week10.csv").write_text("a,b\n1,23\n")
    assert shared.shared_file("week10.csv") != before


def test_a_file_that_has_gone_is_reported_without_its_path(folder):
    file = shared.shared_file("week10.csv")
    file.path.unlink()
    with pytest.raises(ExplorerError, match="cannot be opened") as refusal:
        _ = file.data
    assert str(folder) not in str(refusal.value)


def test_a_file_past_the_limit_is_refused(folder):
    with (folder / "huge.csv").open("wb") as file:
        file.truncate(MAX_BYTES + 1)
    with pytest.raises(ExplorerError, match="limit"):
        _ = shared.shared_file("huge.csv").data


def test_serve_offers_the_folder_or_says_why_not(folder, monkeypatch, capsys):
    offered = []
    monkeypatch.setattr(
        "explorer.ui.server.serve.serve", lambda *_: offered.extend(shared.shared_names())
    )
    (folder / "empty").mkdir()
    for name, cause in (("week10.csv", "not a folder"), ("empty", "No table")):
        assert main(["serve", "--data", str(folder / name)]) == 1
        assert cause in capsys.readouterr().err
    assert main(["--data", str(folder / "answers.csv")]) == 0
    assert offered == ["key.csv"]
