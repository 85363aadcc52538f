import random
from datetime import date, timedelta

import pytest

from clincoref.patients.dates import note_date


@pytest.mark.parametrize(
    ("stamp", "name", "text", "day", "source"),
    [
        ("2024-01-02 10:30:00", "2020-05-06.xmi", "Date: 2019-01-01", "2024-01-02", "metadata"),
        ("2024-01-02T10:30:00Z", "a.xmi", "", "2024-01-02", "metadata"),
        ("20240102103000", "a.xmi", "", "2024-01-02", "metadata"),
        ("02-JAN-24", "a.xmi", "", "2024-01-02", "metadata"),
        ("unknown", "clinic_20200506.txt.xmi", "Date: 2019-01-01", "2020-05-06", "name"),
        ("", "note-12345678.xmi", "Date of service:   May 2, 2024\nSeen.", "2024-05-02", "heading"),
        ("", "2024-02-30.xmi", "", None, "none"),
        ("", "a.xmi", "DOB: 03/22/1950   Date: 4/15/2021", "2021-04-15", "heading"),
        ("", "a.xmi", "Birth date: 03/22/1950\nCOMPARISON: 2020-01-01", None, "none"),
        ("", "a.xmi", "Name: A. Lindt, DOB 03/22/1950", None, "none"),
        ("", "a.xmi", "Admission date: 2021-03-01\nDischarge date: 2021-03-09", "2021-03-09", "heading"),
        ("", "a.xmi", "THORACIC CLINIC 1/18/22\nStable.", "2022-01-18", "heading"),
        ("", "a.xmi", "Riverside Clinic\n14th March 2021\nDear Dr. Ito,", "2021-03-14", "heading"),
        ("", "a.xmi", "She had a colectomy on 3/14/2019.", None, "none"),
        ("01/02/2024", "a.xmi", "", None, "ambiguous"),
        ("", "01-02-2024.xmi", "", None, "ambiguous"),
        ("", "a.xmi", "Date: 01/02/2024", None, "ambiguous"),
        ("", "a.xmi", "Date: 02/02/2024", "2024-02-02", "heading"),
        ("", "a.xmi", "Date: 01/02/2024\nBiopsy on 25/01/2024.", "2024-02-01", "heading"),
        ("", "a.xmi", "Date: 01/02/2024\nSeen 25/01/2024 and 01/25/2024.", None, "ambiguous"),
        ("01/02/2024", "a.xmi", "Date: 1 February 2024", "2024-02-01", "heading"),
        ("01/02/2024", "a.xmi", "Date: 9 March 2023", None, "ambiguous"),
    ],
)
def test_a_notes_date(stamp, name, text, day, source):
    assert note_date(stamp, name, text, None) == (day and date.fromisoformat(day), source)


def test_a_date_is_read_right_or_not_at_all():
    chance = random.Random(0)
    for _ in range(500):
        day = date(1970, 1, 1) + timedelta(chance.randrange(30_000))
        order, form = chance.choice(
            [("mdy", "%m/%d/%Y"), ("dmy", "%d/%m/%Y"), ("dmy", "%d.%m.%Y"), ("mdy", "%b %d, %Y")]
        )
        text = f"Date: {day:{form}}"
        assert note_date("", "a.xmi", text, order).day == day
        assert note_date("", "a.xmi", text, None).day in (day, None)
