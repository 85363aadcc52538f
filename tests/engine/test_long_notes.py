import gc

import pytest

from clincoref.cas.xmi import markup
from support import pipeline

SHAPES = {
    "one sentence repeated": lambda count: "The mass is stable. It is not tender.\n" * count,
    "lab values on one line": lambda count: " ".join(f"Na {130 + n % 17} K 4.{n % 9}" for n in range(count)),
}


@pytest.mark.parametrize("shape", SHAPES)
def test_a_long_note_is_analysed_to_its_end(shape):
    text = SHAPES[shape](1000)
    xmi, statistics = pipeline().process_text(text)
    ends = [int(node.get("end")) for node in markup.parse(xmi)[0].findall("{*}ConllDependencyNode")]
    assert max(ends) == len(text.rstrip())
    assert statistics.tokens == 1000 * pipeline().process_text(SHAPES[shape](1))[1].tokens


def test_a_note_is_parsed_once_and_written_once(monkeypatch):
    xmi, _ = pipeline().process_text("A mass was seen. It is firm.")
    calls = []
    for name in ("parse", "serialize"):
        real = getattr(markup, name)
        monkeypatch.setattr(markup, name, lambda *given, name=name, real=real: calls.append(name) or real(*given))
    assert pipeline().process_xmi(xmi)[1].seconds.keys() == {"reading", "analysis", "writing"}
    assert calls == ["parse", "serialize"]


@pytest.mark.parametrize("collecting", [False, True])
def test_the_garbage_collector_is_left_as_it_was(collecting):
    (gc.enable if collecting else gc.disable)()
    try:
        pipeline().process("A mass.")
        assert gc.isenabled() == collecting
    finally:
        gc.enable()
