import errno
import io
import os
import subprocess
import sys
from pathlib import Path

import pytest

from explorer.cli.streams import write_result

POSIX = pytest.mark.skipif(os.name != "posix", reason="needs links and file modes")


def test_help_imports_nothing_heavy():
    script = (
        "import sys, contextlib; from explorer.cli import main\n"
        "with contextlib.suppress(SystemExit): main(['fit', '--help'])\n"
        "sys.exit(sorted({'numpy', 'pandas', 'numba', 'streamlit'} & sys.modules.keys()) or 0)"
    )
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (result.returncode, result.stderr) == (0, "")


@pytest.mark.slow
def test_a_closed_pipe_is_no_error(shop):
    command = [sys.executable, "-m", "explorer.cli", "inspect", shop]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)


@pytest.mark.parametrize(("terminal", "shown"), [(True, b"\xe9\\u5e74\\x1b[2J\n"), (False, None)])
def test_a_windows_console_gets_what_it_can_show_and_a_pipe_gets_utf8(monkeypatch, terminal, shown):
    console = io.TextIOWrapper(io.BytesIO(), encoding="cp1252")
    console.isatty = lambda: terminal
    monkeypatch.setattr(sys, "stdout", console)
    write_result(content := "é年\x1b[2J\n".encode())
    assert console.buffer.getvalue() == (shown or content)


@pytest.mark.parametrize("words", ["inspect", "fit", "fit --format rules", "fit --target no"])
def test_control_characters_in_names_do_not_reach_the_terminal(cli, words):
    Path("t.csv").write_text("a\x1b[2J,y\n" + "p\x9b,b\x07\nq,c\u202e\n" * 3, encoding="utf-8")
    result = cli(*words.split(), "t.csv")
    assert "\\x1b" in result.out + result.err
    assert not set("\x1b\x9b\x07\u202e") & set(result.out + result.err)


@POSIX
@pytest.mark.parametrize("name", ["shop.csv", "./shop.csv", "soft", "hard"])
def test_the_input_is_never_overwritten(cli, shop, name):
    before = shop.read_bytes()
    Path("soft").symlink_to(shop)
    Path("hard").hardlink_to(shop)
    cli("fit", shop, "-o", "model.json")
    for words in (("fit", shop, "--format", "text"), ("predict", "model.json", shop)):
        assert "would replace an input" in cli(*words, "-o", name).err
    assert "would replace an input" in cli("predict", "model.json", shop, "-o", "model.json").err
    assert shop.read_bytes() == before


def test_a_full_disk_leaves_the_old_file_and_no_litter(cli, shop, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    Path("tree.txt").write_text("old")
    monkeypatch.setattr(os, "fsync", full)
    result = cli("fit", shop, "-o", "tree.txt")
    assert (result.code, "No space left" in result.err) == (1, True)
    assert Path("tree.txt").read_text() == "old"
    assert sorted(path.name for path in Path().iterdir()) == ["shop.csv", "tree.txt"]


@POSIX
def test_replacing_a_file_keeps_its_privacy_and_its_links(tmp_path):
    (real := tmp_path / "real").touch(0o600)
    (link := tmp_path / "link").symlink_to(real)
    write_result(b"new", link)
    assert (real.read_bytes(), real.stat().st_mode & 0o777, link.is_symlink()) == (
        b"new",
        0o600,
        True,
    )


@pytest.mark.slow
def test_a_picture_is_saved_without_a_word_from_graphviz(tmp_path):
    command = [sys.executable, "-m", "explorer.cli", "fit", "--dataset", "wine", "-o", "tree.png"]
    result = subprocess.run(command, capture_output=True, cwd=tmp_path)
    assert (result.returncode, result.stderr) == (0, b"")


@pytest.mark.skipif(sys.platform != "linux", reason="other systems keep file names as text")
def test_a_file_whose_name_is_not_utf8_gets_its_report(cli, shop):
    done = cli("fit", shop.rename(shop.with_name("caf\udce9.csv")), "--format", "html")
    assert done.code == 0
    assert "caf?.csv" in done.out


@pytest.mark.parametrize(
    "flag",
    [("--order", "bought=no,\udce9"), ("--edits", '[["\\ud800","leaf","",[]]]')],
    ids=range(2),
)
def test_a_flag_that_is_not_text_is_named(cli, shop, flag):
    done = cli("fit", shop, *flag, "--format", "html")
    assert done.code == 2
    assert flag[0] in done.err
