import ast

import pytest

from support import REPOSITORY

PACKAGE = REPOSITORY / "annotators/clincoref"
LAYERS = [
    {"errors", "files", "limits"},
    {"text"},
    {"cas"},
    {"engine", "coref", "terminology"},
    {"stages", "corpora"},
    {"patients", "evaluation"},
    {"serving", "review", "training"},
    {"cli", "api"},
]
HEIGHTS = {name: height for height, layer in enumerate(LAYERS) for name in layer}


@pytest.mark.parametrize("folder", sorted(name for name in HEIGHTS if (PACKAGE / name).is_dir()))
def test_code_imports_only_from_lower_layers(folder):
    upward = {
        f"{path.name}: {node.module}"
        for path in (PACKAGE / folder).rglob("*.py")
        for node in ast.walk(ast.parse(path.read_text("utf-8")))
        if isinstance(node, ast.ImportFrom) and (node.module or "").startswith("clincoref.")
        if (target := node.module.split(".")[1]) != folder and HEIGHTS[target] >= HEIGHTS[folder]
    }
    assert not upward
