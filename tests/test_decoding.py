import pytest
from hypothesis import given
from hypothesis import strategies as st

from clincoref import ClincorefError
from clincoref.files import decode

PIECES = ["mass", "(g", "~~|", "37°", "µg", "\u2019s", "é", "±", "•", "½", "\f", "\r\n", "charset=cp1252", "_-_;:"]


@given(st.lists(st.sampled_from(PIECES)).map(" ".join), st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]))
def test_short_and_noisy_text_is_read_as_it_was_saved(text, encoding):
    assert decode(text.encode(encoding)) == text


@pytest.mark.parametrize("data", [bytes(range(256)), bytes(100), "A mass was seen.".encode("utf-16-le")])
def test_what_is_not_text_is_refused(data):
    with pytest.raises(ClincorefError, match="not text"):
        decode(data)


def test_a_named_encoding_is_used_strictly():
    assert decode("A mass".encode("utf-16-le"), "utf-16-le") == "A mass"
    with pytest.raises(ClincorefError, match="not text in ascii"):
        decode("37°".encode(), "ascii")
