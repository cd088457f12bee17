from pathlib import Path


def test_a_picture_takes_a_preset_and_a_choice_of_cards(cli):
    words = "fit", "--dataset", "iris", "--max-depth", 1
    assert cli(*words, "-o", "tree.pdf").code == 0
    assert Path("tree.pdf").read_bytes().startswith(b"%PDF")
    svg = cli(*words, "--format", "svg", "--preset", "slide", "--cards", "impurity,stability").out
    assert all(text in svg for text in ('width="960pt"', "gini 0.667", "recurs "))
    assert 'Cards cannot show "mood"' in cli(*words, "--format", "svg", "--cards", "mood").err
    assert "--preset is for" in cli(*words, "--preset", "slide").err
