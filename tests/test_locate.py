import subprocess
import sys
from zipfile import ZipFile

import pytest
from hatchling.builders.wheel import WheelBuilder

from tests.support import CHECKOUT

PROBE = """
from explorer.locate import project_file
from explorer.settings import Settings
from explorer.tables.samples import SAMPLES, load_sample

print(project_file())
assert project_file("app.py").is_file() and project_file(".streamlit", "config.toml").is_file()
for key in SAMPLES:
    load_sample(Settings(dataset=key))
"""


@pytest.mark.slow
def test_a_wheel_carries_the_app_its_theme_its_assets_and_the_samples(tmp_path):
    [wheel] = WheelBuilder(str(CHECKOUT)).build(directory=str(tmp_path), versions=["standard"])
    with ZipFile(wheel) as archive:
        archive.extractall(tmp_path)

    probe = subprocess.run([sys.executable, "-c", PROBE], cwd=tmp_path, capture_output=True)
    assert probe.returncode == 0, probe.stderr.decode()
    assert probe.stdout.decode().strip() == str(tmp_path / "explorer" / "_bundled")

    assets = [f for kind in ("js", "css", "svg") for f in CHECKOUT.glob(f"explorer/**/*.{kind}")]
    assert assets
    assert [f for f in assets if not (tmp_path / f.relative_to(CHECKOUT)).is_file()] == []
