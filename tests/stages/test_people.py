import pytest

from clincoref.cas import types
from support import chains_in, piped, pipeline, resolve


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("The patient is a 55-year-old man. He is well.", [["The patient", "He"]]),
        ("A 73-year-old woman came in. She is well.", [["A 73-year-old woman", "She"]]),
        ("Wayne Taylor is a 66-year-old male. Wayne is well.", [["Wayne Taylor", "Wayne"]]),
        (
            "I saw Mr. PERSON1. We told him, and we agree with my plan.",
            [["I", "my"], ["Mr. PERSON1", "him"], ["We", "we"]],
        ),
        ("He lives with his wife. She cooks for him.", [["He", "his", "him"], ["his wife", "She"]]),
        ("Dr. Ito called Dr. Park. Dr. Ito agrees.", [["Dr. Ito", "Dr. Ito"]]),
        ("Her mother died young. She was 40. The patient is well.", [["Her mother", "She"], ["Her", "The patient"]]),
        ("Her mother says that she sleeps well.", [["Her", "she"]]),
        ("Dear Dr. Hale:\nThank you for sending Mr. Park. He is well.", [["Dear Dr. Hale", "you"], ["Mr. Park", "He"]]),
        ("Pt c/o HA x2d. He took nothing.", [["Pt", "He"]]),
        ("A pelvic US was done. We agree.", []),
    ],
)
def test_people_are_chained(text, expected):
    assert resolve(text) == expected


def test_the_published_patterns_give_every_pronoun_to_the_patient():
    assert ["He", "his", "She", "him"] in resolve("He lives with his wife. She cooks for him.", "paper")


def test_only_chains_of_people_are_replaced(tmp_path):
    cas = pipeline().process("She has a mass. It hurts her.")
    things = [chain for chain in cas.select(types.CHAIN) if chain.members.head.get_covered_text() == "a mass"]
    piped(tmp_path, "add people").process(cas)
    assert chains_in(cas) == [["She", "her"], ["a mass", "It"]]
    assert any(chain is things[0] for chain in cas.select(types.CHAIN))
    assert len(cas.select(types.LINK)) == len(cas.select(types.ELEMENT)) == 2
