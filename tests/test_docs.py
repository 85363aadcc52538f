import re

import pytest

import clincoref
from support import REPOSITORY, pipeline

PAGES = [REPOSITORY / "README.md", *sorted(REPOSITORY.glob("docs/*.md"))]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_in_the_docs_lead_to_files(page):
    targets = re.findall(r"\]\((?!http)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


@pytest.mark.parametrize("name", ["README.md", "docs/python.md", "docs/pipelines.md", "docs/dictionary.md"])
def test_python_examples_in_the_docs_run(name):
    blocks = re.findall(r"```python\n(.*?)```", (REPOSITORY / name).read_text("utf-8"), re.S)
    assert blocks
    exec("\n".join(blocks), {"__name__": __name__})


def test_the_example_in_the_readme_is_what_the_shipped_model_finds():
    marked = re.search(r"^    (A colonoscopy.*)\n    (.*)", PAGES[0].read_text("utf-8"), re.M).expand(r"\1\n\2")
    text = re.sub(r"\[|\]\d", "", marked)
    assert str(clincoref.display(pipeline().process(text))) == marked
