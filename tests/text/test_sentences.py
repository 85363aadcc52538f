import pytest
from hypothesis import given
from hypothesis import strategies as st

from clincoref.text.segmenter import Segmenter

SEGMENTER = Segmenter()


def sentences(text):
    return [text[begin:end] for begin, end in SEGMENTER.sentences(text, 0, len(text))]


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    "marked",
    [
        "Denies melena or hematochezia.|Fatigue persists.",
        "-no ascites|\n-liver metastasis|\n \nRectal mass unchanged",
        "A CT was done on [**2101-3-4**].| It showed a\nliver lesion.| The lesion is new.",
        "Perineural invasion: No|\nLymphovascular invasion: Present|\nTumor deposits:none",
        "DENIES FEVER OR RASH.|FATIGUE PERSISTS.| SEE SCAN.PDF",
        "Fever: no|  Night sweats: yes| Nausea: denies|\tRash: none",
        "LUNGS: NO WHEEZES HEART: REGULAR",
        "IMPRESSION:| No residual tumor.",
        "LYMPHOVASCULAR INVASION: NOT IDENTIFIED",
        "Dr. Ito saw Mr. J. Park for E. coli sepsis, e.g. the usual.| He has hepatitis C.| She does not.",
        "1. Asthma.| 2. Gout, 2.5 mg b.i.d. as before.|\nA. Colon, biopsy",
        "no fever|\nno cough|\nfeels well",
        "The mass\nwas resected.",
        "THE SPECIMEN IS RECEIVED IN FORMALIN AND CONSISTS OF ONE FIRM GRAY\nNODULE.| IT IS BISECTED.",
        "Seen by Dr.\nIto today.| Any pain?| No.",
    ],
)
def test_sentences_end_at_the_marks(marked, line_end):
    marked = marked.replace("\n", line_end)
    assert sentences(marked.replace("|", "")) == [part.strip() for part in marked.split("|")]


def test_thyme_tags_are_in_no_sentence():
    text = '[meta rev_date="1/2/2010"]\n[start section id="20104"]\nAspirin daily\n[end section id="20104"]'
    assert sentences(text) == ["Aspirin daily"]


@pytest.mark.parametrize(
    "spaced",
    [
        ("She doesn't take Dr. Ito's x-ray.", "She does n't take Dr. Ito 's x-ray ."),
        ("55-year-old s/p 4cm, 2x3 mm (T2N0)", "55-year-old s/p 4 cm , 2 x 3 mm ( T2N0 )"),
        ("BP 120/80 on [**2101-3-4**] at 10 o'clock b.i.d.", "BP 120/80 on [**2101-3-4**] at 10 o'clock b.i.d."),
    ],
)
def test_tokens(spaced):
    text, expected = spaced
    assert [text[begin:end] for begin, end in SEGMENTER.tokens(text, 0, len(text))] == expected.split()


@given(st.text(st.sampled_from("aA1 .:\n\r-(é😊'x/"), max_size=60))
def test_every_visible_character_is_in_exactly_one_token_of_one_sentence(text):
    tokens = [token for span in SEGMENTER.sentences(text, 0, len(text)) for token in SEGMENTER.tokens(text, *span)]
    assert "".join(text[begin:end] for begin, end in tokens) == "".join(text.split())
