import json
import re
import shlex
import shutil

from support import REPOSITORY, command


def test_the_tutorial_runs_as_written(tmp_path):
    shutil.copytree(REPOSITORY / "examples/corpus", tmp_path / "examples/corpus")
    blocks = re.findall(r"```sh\n(.*?)```", (REPOSITORY / "docs/tutorial.md").read_text("utf-8"), re.DOTALL)
    lines = [shlex.split(line) for block in blocks for line in block.splitlines()]
    assert list(dict.fromkeys(line[1] for line in lines)) == ["convert", "train", "run", "evaluate"]
    for program, *arguments in lines:
        done = command(*arguments, cwd=tmp_path)
        assert (program, done.returncode) == ("clincoref", 0), done.stderr
    assert "Wilcoxon" in done.stdout
    assert json.loads(command(*arguments, "--json", cwd=tmp_path).stdout)["conll"]["f1"] > 0.6
