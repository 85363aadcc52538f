"""The built wheel holds all that a run needs, and a run opens no connection."""

import os
import shutil
import subprocess
import sys

from support import EXAMPLES, REPOSITORY, chains_in, load_strictly, write

NO_NETWORK = """
import os, sys

def refuse(event, arguments):
    if event in ("socket.connect", "socket.getaddrinfo", "socket.gethostbyname", "socket.sendto"):
        os._exit(97)

sys.addaudithook(refuse)
"""


def test_the_wheel_runs_offline_outside_the_checkout_with_no_home_to_write_to(tmp_path):
    ignored = shutil.ignore_patterns(".*", "*.egg-info", "build", "out", "target", "__pycache__")
    source = shutil.copytree(REPOSITORY, tmp_path / "source", ignore=ignored)
    subprocess.run(
        [sys.executable, "-m", "build", "--wheel", "--no-isolation", source], check=True, capture_output=True
    )
    [wheel] = (source / "dist").glob("*.whl")
    assert wheel.stat().st_size < 80e6
    site = tmp_path / "site"
    shutil.unpack_archive(wheel, site, "zip")
    assert {path.name.partition("-")[0] for path in site.iterdir()} == {"clincoref"}
    packaged = {path.relative_to(site) for path in site.rglob("*.py")}
    assert {path.relative_to(source / "annotators") for path in source.glob("annotators/clincoref/**/*.py")} <= packaged

    write(site, {"sitecustomize.py": NO_NETWORK})
    settings = {"cwd": tmp_path, "env": os.environ | {"PYTHONPATH": str(site), "HOME": os.devnull}, "check": True}
    where = "import clincoref.pipelines, clincoref.typesystems as t; print(clincoref.__file__, t.__file__)"
    assert (
        subprocess.check_output([sys.executable, "-c", where], cwd=tmp_path, env=settings["env"]).count(bytes(site))
        == 2
    )
    for name in ("paper", "default"):
        subprocess.run([sys.executable, "-m", "clincoref", "run", EXAMPLES, "out", "--pipeline", name], **settings)
    assert ["A chest tube", "It"] in chains_in(load_strictly((tmp_path / "out/discharge.xmi").read_bytes()))
