import pytest


@pytest.mark.parametrize("dataset", ["wine", "concrete"])
def test_trust_adds_calibration_and_stability_to_cross_validated_scores(cli, dataset):
    words = "fit", "--dataset", dataset, "--test-size", 0, "--max-depth", 1
    plain, full = cli(*words).out, cli(*words, "--trust").out
    assert "\nCross-validated " in plain and full.startswith(plain)
    assert "\nCalibration. " in full and full.count(" of 100") == 1


def test_the_report_resamples_on_request(cli):
    words = "fit", "--dataset", "iris", "--max-depth", 1, "--trust", "--format"
    assert "Stability of the splits" in cli(*words, "html").out
    assert "--trust is for the text and the report" in cli(*words, "sql").err
