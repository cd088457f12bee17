from explorer.cli import main


def test_an_ambiguous_file_prints_its_words_beside_each_flag(tmp_path, capsys):
    (path := tmp_path / "t.csv").write_bytes("city,n\nМосква,1\n".encode("cp1251"))
    main(["inspect", str(path)])
    assert "--encoding windows-1251 gives Москва" in capsys.readouterr().err


def test_a_name_that_a_misread_file_lacks_comes_with_the_encodings(tmp_path, capsys):
    (path := tmp_path / "t.csv").write_bytes("город,n\nМосква,1\nТверь,2\n".encode("cp1251"))
    assert main(["fit", str(path), "--target", "город"])
    said = capsys.readouterr().err
    assert "--encoding windows-1251 gives Москва" in said
    assert "has no column" in said
