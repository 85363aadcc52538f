import random

import pytest

import clincoref
from clincoref.corpora.jsonl import read_notes
from clincoref.patients.scorer import WEIGHTS_NAME
from clincoref.training import patients as training
from patient_records import record, resolved
from support import REPOSITORY, write

WRITTEN = REPOSITORY / "data/written-patients.jsonl"
DRUG = "She takes tamoxifen."


def follow(folder, notes, **options):
    return list(clincoref.follow_patients(record(folder, notes), **options))


def entities_of(patient, words):
    return [row.entity for row in patient.mentions if row.text.endswith(words)]


@pytest.mark.parametrize(
    ("first", "second", "words", "joined"),
    [
        (DRUG, "She will continue tamoxifen.", "tamoxifen", True),
        ("She has a left breast mass.", "The left breast mass was excised.", "mass", True),
        ("She has a left breast mass.", "The right breast mass was excised.", "mass", False),
        ("There is no liver mass.", "The liver mass was biopsied.", "mass", False),
        ("Her mother had breast cancer.", "The patient has breast cancer.", "cancer", False),
        ("Her mother had breast cancer.", "Her sister had breast cancer.", "cancer", False),
        ("Dr. Varga operated.", "I spoke with Dr. Varga.", "Varga", True),
        ("The patient is well.", "The patient feels tired.", "patient", True),
        ("I saw her today.", "I saw her today.", "today", False),
    ],
)
def test_lone_mentions_in_two_notes(tmp_path, first, second, words, joined):
    [patient] = follow(tmp_path, {"p/2024-01-05.xmi": first, "p/2024-03-20.xmi": second})
    earlier, later = entities_of(patient, words)
    assert (earlier == later) == joined


def test_two_tumours_keep_their_sizes_in_order_of_date(tmp_path):
    notes = {
        "p/a.xmi": resolved("The left breast mass measures 2.5 cm. The right breast mass is 9 mm.", date="2024-06-01"),
        "p/b.xmi": resolved("She has a 2 cm left breast mass and an 8 mm right breast mass.", date="2024-01-01"),
    }
    [patient] = follow(tmp_path, notes)
    assert [(e.side, e.first_date, e.last_date, e.notes, e.sizes) for e in patient.entities if e.sizes] == [
        ("left", "2024-01-01", "2024-06-01", 2, "2024-01-01: 2 cm; 2024-06-01: 2.5 cm"),
        ("right", "2024-01-01", "2024-06-01", 2, "2024-01-01: 8 mm; 2024-06-01: 9 mm"),
    ]


@pytest.mark.parametrize(
    ("text", "sizes"),
    [
        ("There is a 4-cm mass.", ["4 cm"]),
        ("A mass in the liver measures 2.4 x 1.9 x 1.7 cm.", ["2.4 x 1.9 x 1.7 cm"]),
        ("The mass lies 6 cm from the nipple.", []),
        ("The mass now measures 12 mm, previously 8 mm.", ["12 mm"]),
        ("The mass grew from 8 mm to 12 mm.", ["12 mm"]),
    ],
)
def test_a_size_is_the_masses_own(tmp_path, text, sizes):
    [patient] = follow(tmp_path, {"p/a.xmi": text})
    assert [(row.size, "mass" in row.text) for row in patient.mentions if row.size] == [(size, True) for size in sizes]


def test_each_report_is_of_a_new_scan(tmp_path):
    report = "CT OF THE CHEST\n\nFINDINGS: The lungs are clear."
    [patient] = follow(tmp_path, {"p/2024-01-05.xmi": report, "p/2024-03-20.xmi": report})
    assert [entity.notes for entity in patient.entities if entity.name.startswith("CT")] == [1, 1]


def test_a_problem_is_named_by_its_diagnosis(tmp_path):
    [patient] = follow(tmp_path, {"p/a.xmi": "A mass was found. The mass is an adenocarcinoma."})
    assert [(entity.name, entity.mentions) for entity in patient.entities] == [("adenocarcinoma", 3)]


def test_whose_a_note_is(tmp_path):
    notes = {
        "batch/1.xmi": resolved(DRUG, patient="A"),
        "other/2.xmi": resolved(DRUG, patient="A", prefix="B"),
        "batch/3.xmi": resolved(DRUG, prefix="B"),
        "batch/4.xmi": resolved(DRUG, number=77),
        "batch/5.xmi": DRUG,
        "north/C/6.xmi": resolved(DRUG, patient="UnknownPatient", number=-1),
        "south/C/7.xmi": DRUG,
        "8.xmi": DRUG,
        "9.xmi": DRUG,
    }
    patients = follow(tmp_path, notes)
    assert [(patient.name, len(patient.notes)) for patient in patients] == [
        *(("77", 1), ("A", 2), ("B", 1), ("north/C", 1), ("south/C", 1)),
        *[("", 1)] * 3,
    ]
    assert len({entity for patient in patients for entity in entities_of(patient, "tamoxifen")}) == len(patients)


def test_notes_go_by_day_then_time_then_name(tmp_path):
    stamps = {"n10": "", "n2": "", "b": "2024-01-02 9:00 AM", "a": "2024-01-02 1:00 PM", "c": "2023-12-31"}
    [patient] = follow(tmp_path, {f"{name}.xmi": resolved(DRUG, "A", stamp) for name, stamp in stamps.items()})
    assert [note.name for note in patient.notes] == ["n2.xmi", "n10.xmi", "c.xmi", "b.xmi", "a.xmi"]


def test_a_bad_note_is_raised_or_listed(tmp_path):
    with pytest.raises(clincoref.NoteError, match=r"p/b\.xmi: not well-formed"):
        follow(tmp_path, {"p/a.xmi": DRUG, "p/b.xmi": b"<broken"})
    failures = {}
    [patient] = clincoref.follow_patients(tmp_path, failures=failures)
    assert (len(patient.notes), list(failures)) == (1, ["p/b.xmi"])


@pytest.mark.parametrize("seed", range(3))
def test_what_holds_of_any_record(tmp_path, seed):
    texts = [note.text for note in random.Random(seed).sample(list(read_notes(WRITTEN)), 5)]
    notes = {f"p/2024-0{month}-20.xmi": resolved(f"😊 {text}") for month, text in enumerate(texts, 1)}
    [before] = follow(tmp_path, dict(list(notes.items())[:3]))
    [after] = follow(tmp_path, notes)
    kept = [(row.note, row.begin, row.end, row.entity) for row in after.mentions[: len(before.mentions)]]
    assert kept == [(row.note, row.begin, row.end, row.entity) for row in before.mentions]
    text_of = {note.name: note.text for note in after.notes}
    assert all(text_of[row.note][row.begin : row.end] == row.text for row in after.mentions)
    assert len({(row.note, row.begin, row.end) for row in after.mentions}) == len(after.mentions)
    assert sum(entity.mentions for entity in after.entities) == len(after.mentions)
    assert {entity.entity for entity in after.entities} == {row.entity for row in after.mentions}


def test_only_doubtful_links_of_problems_are_undone(tmp_path):
    text = "She has a mass. The mass is firm. She takes tamoxifen and will continue tamoxifen."
    counts = {}
    for threshold in (0, 1):
        [patient] = follow(tmp_path, {"p/a.xmi": text}, split_below=threshold)
        counts[threshold] = [len(set(entities_of(patient, words))) for words in ("mass", "tamoxifen")]
    assert counts == {0: [1, 1], 1: [2, 1]}


def test_a_newly_trained_scorer_joins_a_drug(tmp_path, monkeypatch):
    write(tmp_path, {"gold.jsonl": "\n".join(WRITTEN.read_text("utf-8").split("\n")[:32])})
    monkeypatch.setattr("sys.argv", ["train", str(tmp_path / "gold.jsonl"), str(tmp_path / "model")])
    training.main()
    assert (tmp_path / "model" / f"{WEIGHTS_NAME}.npz").is_file()
    notes = {"p/2024-01-05.xmi": DRUG, "p/2024-03-20.xmi": "She will continue tamoxifen."}
    [patient] = follow(tmp_path / "notes", notes, model=tmp_path / "model")
    assert len(set(entities_of(patient, "tamoxifen"))) == 1
