"""The wheel holds every file, and the demo runs from it, outside the checkout."""

import os
import re
import shutil
import subprocess
import sys
import sysconfig
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PACKAGES = {"citegraph": "citegraph", "data/example": "citegraph/example"}
PACKAGES |= {name: f"citegraph/{name}" for name in ("assets", "resources", "sensors")}


@pytest.fixture(scope="module")
def unpacked_wheel(tmp_path_factory):
    work = tmp_path_factory.mktemp("wheel")
    for folder in PACKAGES:
        shutil.copytree(ROOT / folder, work / "source" / folder, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE", "NOTICE"):
        shutil.copy(ROOT / name, work / "source")
    build = "from setuptools import build_meta; build_meta.build_wheel('..')"
    subprocess.run([sys.executable, "-c", build], cwd=work / "source", check=True, capture_output=True)
    with zipfile.ZipFile(next(work.glob("*.whl"))) as wheel:
        wheel.extractall(work / "site")
    return work / "site"


def files(folder):
    return {path.relative_to(folder) for path in folder.rglob("*") if path.is_file() and path.suffix != ".pyc"}


def test_the_wheel_holds_every_file_and_one_top_level_package(unpacked_wheel):
    expected = {Path(target, file) for folder, target in PACKAGES.items() for file in files(ROOT / folder)}
    assert {file for file in files(unpacked_wheel) if ".dist-info" not in str(file)} == expected


def test_the_demo_tells_its_story_from_the_wheel(unpacked_wheel, tmp_path):
    # Without site, the checkout's editable install is out of sight.
    environment = os.environ | {"PYTHONPATH": os.pathsep.join([str(unpacked_wheel), sysconfig.get_path("purelib")])}
    command = [sys.executable, "-S", "-m", "citegraph", "demo"]
    demo = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
    # On a slow machine it also reports its progress.
    assert (demo.returncode, re.sub(r"(Reading|Extracting|Computing|Publishing).*\n", "", demo.stderr)) == (0, "")
    story = [
        "allergic to penicillin  current, from 2026-02-02 09:15, 3 parents",
        "lab-report.pdf, page 2",
        "Policy allergy for Maria Alvarez and penicillin: holds",
        "Policy consent for Maria Alvarez and knee arthroscopy: fails",
        "Daniel likes Adidas shoes  ended",
        "Daniel plans to run a marathon",
        "Facts that vanish (1)\n  Maria Alvarez prefers contact by WhatsApp",
        "allergic to penicillin: 3 → 2",
        "Maria Alvarez is not allergic to latex  disputed",
        "Receipt 1",
        "raw or decoded: 0",
        "Present: Ann Wu, [redacted], Otto Lind\n  [redacted] Otto Lind works at Tarnwick Labs.",
    ]
    assert [line for line in story if line not in demo.stdout] == []
    assert len(demo.stdout.splitlines()) < 90


def test_the_demo_leaves_a_folder_that_is_not_its_own(clinic):
    result = clinic.cli("demo")
    assert (result.exit_code, [path.name for path in clinic.data.iterdir()]) == (2, ["citegraph.toml"])
