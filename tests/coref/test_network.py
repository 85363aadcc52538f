import json
import shutil

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import clincoref
from clincoref.coref.columns import Columns, Pairs
from clincoref.coref.knowledge import Knowledge
from clincoref.coref.weights import DEFAULT_MODEL
from clincoref.stages.mention_table import MentionStage
from support import EXAMPLES, chains_in, piped, pipeline, resolve


def explained(text, first, second, using=None):
    using = using or pipeline()
    begin, last = text.index(first), text.rindex(second)
    return clincoref.explain(using, using.process(text), (begin, begin + len(first)), (last, last + len(second)))


def test_a_link_is_explained_with_the_confidence_that_was_written():
    text = "She has a left breast mass. The left breast mass is firm."
    verdict = explained(text, "a left breast mass", "The left breast mass")
    assert (verdict.linked, verdict.reason) == (True, "linked")
    assert {"same_head", "same_side"} <= set(verdict.evidence)
    assert clincoref.chains(pipeline().process(text))[0].mentions[1].confidence == round(verdict.confidence, 4)


@pytest.mark.parametrize(
    ("text", "first", "second", "reason"),
    [
        ("The left kidney is small. The right kidney is small.", "The left kidney", "The right kidney", "other_side"),
        ("His father had gout. He has gout.", "gout", "gout", "other_subject"),
        ("He denies fever. Today he has fever.", "fever", "fever", "negated"),
        ("A cyst was drained. It was decided to wait.", "A cyst", "It", "dummy_pronoun"),
        ("She takes aspirin. The wound is clean.", "aspirin", "The wound", "under_threshold"),
    ],
)
def test_a_refusal_is_explained(text, first, second, reason):
    verdict = explained(text, first, second)
    assert (verdict.linked, verdict.reason) == (False, reason)


def test_a_conflict_with_any_member_keeps_a_mention_out():
    found = resolve("The left ovary is enlarged. The ovary is cystic. The right ovary is normal.")
    assert found == [["The left ovary", "The ovary"]]


def test_the_threshold_trades_recall_for_precision(tmp_path):
    text = "\n\n".join(path.read_text() for path in sorted(EXAMPLES.glob("*.txt")))
    links = [
        sum(
            len(chain) - 1
            for chain in chains_in(piped(tmp_path, f"set threshold={value}", "load default").process(text))
        )
        for value in (0.01, 0.5, 1)
    ]
    assert links[0] > links[1] > links[2]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"format": 99}, "has format 99"),
        ({"pair_features": ["telepathy"]}, "features that this release lacks: telepathy"),
        ({"numbers": ["luck"]}, "features that this release lacks: luck"),
        ({"version": "0"}, "is damaged"),
        ({"words": "0"}, "other word vectors"),
    ],
)
def test_a_model_that_does_not_match_the_code_is_refused(tmp_path, change, cause):
    described = shutil.copytree(DEFAULT_MODEL, tmp_path / "model") / "resolver.json"
    described.write_text(json.dumps(json.loads(described.read_text()) | change))
    with pytest.raises(clincoref.SetupError, match=cause):
        piped(tmp_path, "add resolver model=model")


STAGE = MentionStage()
KNOWLEDGE = Knowledge(DEFAULT_MODEL, STAGE.terminology.ancestors)
PHRASES = [
    f"{a} {b}" for a in ("a left", "the firm gray", "another", "no") for b in ("mass", "lung tumor", "carcinoma")
]


@given(
    st.lists(
        st.sampled_from(PHRASES) | st.from_regex(r"the [a-z]{4} [a-z]{4} cyst", fullmatch=True), min_size=1, max_size=60
    )
)
def test_arrays_compare_mentions_as_sets_do(phrases):
    mentions = STAGE.mention_table(pipeline().process(" ".join(f"We saw {phrase}." for phrase in phrases)))
    everyone = np.arange(len(mentions))
    pairs = Pairs(Columns(mentions, KNOWLEDGE), everyone[:, None], np.tile(everyone, (len(mentions), 1)))
    expected = np.array([[len(a.modifiers & b.modifiers) for b in mentions] for a in mentions])
    apart = ~np.eye(len(mentions), dtype=bool)
    assert (pairs.shared("modifiers") == expected)[apart].all()
    assert pairs.same("side").tolist() == [[bool(a.side) and a.side == b.side for b in mentions] for a in mentions]
