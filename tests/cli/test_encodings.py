from explorer.cli import main


def test_an_ambiguous_file_prints_its_words_beside_each_flag(tmp_path, capsys):
    (path := tmp_path / "t.csv").write_bytes("city,n\nМосква,1\n".encode("cp1251"))
    main(["inspect", str(path)])
    assert "--encoding windows-1251 gives Москва" in capsys.readouterr().err
