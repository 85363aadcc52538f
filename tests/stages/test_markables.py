import pytest

from clincoref.cas import types
from clincoref.cas.access import select
from support import pipeline


def markables(text, name):
    return [markable.get_covered_text() for markable in select(pipeline(name).process(text), types.MARKABLE)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("There is a 4 cm mass in the cecum.", ["a 4 cm mass in the cecum", "the cecum"]),
        ("She reports left knee pain.", ["She", "left knee pain", "left knee"]),
        ("There is no fever or cough.", ["fever", "cough"]),
        ("This was removed yesterday by Dr. Ito.", ["This", "yesterday", "Dr. Ito"]),
        ("Her sister has a rash that is spreading.", ["Her sister", "Her", "a rash"]),
    ],
)
def test_trimmed_spans(text, expected):
    assert markables(text, "default") == expected


def test_published_spans_hold_all_that_the_noun_dominates():
    found = markables("We found a colon cancer that bled, and this was treated today.", "paper")
    assert {"a colon cancer that bled", "colon", "this", "today"} <= set(found)


@pytest.mark.parametrize("name", ["default", "paper"])
def test_every_markable_has_attributes_and_salience(name):
    found = select(pipeline(name).process("She has no rash. Her cough is dry, and it wakes her."), types.MARKABLE)
    assert len(found) >= 6
    assert all(markable.polarity in (1, -1) and markable.subject and 0 < markable.confidence <= 1 for markable in found)
