"""The manual: its examples run, its links lead somewhere, and its options match the code."""

import re
import shlex
import sys
from dataclasses import fields, is_dataclass
from importlib import import_module
from pkgutil import walk_packages
from typing import Literal, get_args, get_origin, get_type_hints
from urllib.parse import parse_qsl, urlsplit

import pytest

import explorer
from explorer import cli
from explorer.exports.formats import FORMATS
from explorer.settings import parse
from explorer.tables.samples import SAMPLES
from explorer.ui.learn.catalogue import LESSONS
from tests.support import CHECKOUT

PAGES = [
    *(CHECKOUT / name for name in ("README.md", "CHANGELOG.md", "sample_data/README.md")),
    *sorted((CHECKOUT / "docs").rglob("*.md")),
]
FENCED = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
NOT_PROGRAMS = ("json", "mermaid", "nginx", "text")
FOLDERS = "benchmarks|docs|explorer|sample_data|scripts|tests"

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(CHECKOUT)))


def prose(page):
    return FENCED.sub("", page.read_text("utf-8"))


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def run_command(line):
    """Runs a line of shell. Servers and make targets, which other tests start, are only checked."""
    program, *words = shlex.split(line, comments=True)
    if program == "make":
        assert f"\n{words[0]}:" in (CHECKOUT / "Makefile").read_text("utf-8")
        return
    assert program == "tree-explorer"
    if words[0] == "serve":
        cli._parser().parse_args(words)
    else:
        assert cli.main(words) == 0, line


@pytest.fixture(scope="module")
def link_options():
    """By name, the dataclass that declares each link parameter."""
    found = {}
    for module in walk_packages(explorer.__path__, "explorer."):
        # Importing these would run them.
        if module.name.endswith(("__main__", ".asgi")) or ".pages." in module.name:
            continue
        for value in vars(import_module(module.name)).values():
            if isinstance(value, type) and is_dataclass(value):
                found |= {f.name: value for f in fields(value) if "about" in f.metadata}
    return found


def table_rows(page="reference/parameters"):
    """For each row of a page's tables, the names in code type in each of its cells."""
    rows = re.findall(r"^\|(.*)", prose(CHECKOUT / f"docs/{page}.md"), re.MULTILINE)
    return [[re.findall("`(.+?)`", cell) for cell in row.split("|")] for row in rows]


def listed(column, page="reference/parameters"):
    return sorted(name for row in table_rows(page) for name in row[column])


def choices(hint):
    """The words that a type annotation allows."""
    if get_origin(hint) is Literal:
        return set(get_args(hint))
    return {word for part in get_args(hint) for word in choices(part)}


@each_page
def test_examples_run(page, tmp_path, monkeypatch, capsysbinary):
    (tmp_path / "sample_data").symlink_to(CHECKOUT / "sample_data")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [str(tmp_path), *sys.path])
    names = {}
    for language, code in FENCED.findall(page.read_text("utf-8")):
        if language == "python":
            exec(compile(code, page.name, "exec"), names)
        elif language == "sh":
            for line in code.splitlines():
                run_command(line)
        elif language == "console":
            command, shown = code.split("\n", 1)
            run_command(command.removeprefix("$ "))
            assert shown in capsysbinary.readouterr().out.decode()
        else:
            assert language in NOT_PROGRAMS


@each_page
def test_links_and_named_paths_exist(page):
    for link in re.findall(r"\]\((?!https?:)([^)]+)\)", prose(page)):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        assert target.exists(), link
        assert not anchor or anchor in anchors(target), link
    for path in re.findall(rf"`((?:{FOLDERS}|\.ci|\.streamlit)/[^`]*)`", prose(page)):
        assert (CHECKOUT / path).exists(), path


def test_the_readme_lists_every_page():
    readme = prose(CHECKOUT / "README.md")
    assert [p for p in PAGES[1:] if f"({p.relative_to(CHECKOUT).as_posix()})" not in readme] == []


def test_docs_that_the_code_names_exist():
    sources = [path for name in FOLDERS.split("|") for path in (CHECKOUT / name).rglob("*.py")]
    for source in (CHECKOUT / "Makefile", *sources):
        for path in re.findall(r"docs/[\w/-]+\.md", source.read_text("utf-8")):
            assert (CHECKOUT / path).exists(), f"{source.name} names {path}"


def test_the_table_lists_each_link_parameter_once(link_options):
    assert listed(0) == sorted(link_options)


def test_the_table_lists_each_flag_once(capsys):
    flags = set()
    for command in cli.COMMANDS:
        with pytest.raises(SystemExit):
            cli.main([command.__name__.rpartition(".")[2], "--help"])
        flags.update(re.findall(r"^  (?:-\w[^,]*, )?(--[\w-]+)", capsys.readouterr().out, re.M))
    assert listed(1) == sorted(flags - {"--help"})


def test_the_table_gives_every_choice(link_options):
    for names, _, meaning, _ in table_rows():
        for name in names:
            assert choices(get_type_hints(link_options[name])[name]) <= set(meaning), name


def test_every_export_sample_and_lesson_is_listed():
    assert listed(0, "reference/exports") == sorted(FORMATS)
    assert listed(0, "guide/teaching") == sorted([*LESSONS, *SAMPLES])


def test_example_links_are_valid(link_options):
    links = re.findall(r"^/\w*\?.*", "\n".join(p.read_text("utf-8") for p in PAGES), re.MULTILINE)
    assert links
    for link in links:
        address = urlsplit(link)
        assert (CHECKOUT / "explorer/ui/pages" / f"{address.path[1:] or 'explore'}.py").exists()
        for name, text in parse_qsl(address.query):
            parse(link_options[name], name, text)
