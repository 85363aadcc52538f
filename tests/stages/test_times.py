"""A case is a text in which each time is written {CLASS words}."""

import re
from itertools import pairwise

import pytest
from cassis import Cas
from hypothesis import given, settings
from hypothesis import strategies as st

from clincoref.cas import types
from clincoref.cas.access import add, select
from clincoref.cas.typesystem import load_typesystem
from clincoref.errors import SetupError
from clincoref.stages.times import Times

TYPESYSTEM = load_typesystem()
TIMES = Times()


def mentions(cas):
    return [(mention.get_covered_text(), mention.timeClass) for mention in select(cas, types.TIME_MENTION)]


def processed(text, annotator=TIMES):
    cas = Cas(TYPESYSTEM, sofa_string=text)
    annotator.process(cas)
    return cas


@pytest.mark.parametrize(
    "case",
    [
        "Seen on {DATE 03/22/2021} and {DATE 4-5-21}.",
        "Admitted {DATE 2010-03-04}, discharged {DATE 14.03.2010}.",
        "A CT was done on [**{DATE 2101-3-4}**].",
        "Biopsy on {DATE March 3, 2010} and {DATE the 3rd of July 2008}.",
        "DATE: {DATE 12-JAN-2019}",
        "Last seen {DATE Monday, Sept. 14th}.",
        "It began in {DATE May} and may recur.",
        "Diagnosed in {DATE 2018}, again in {DATE early October}.",
        "Resected in {DATE May 2010}, and again on {DATE March 3}.",
        "Surgery on {DATE 3/4} went well.",
        "Treated {DATE 1/2/2010}-{DATE 1/5/2010}.",
        "{DATE Today} she is better than {DATE last week}.",
        "It started {DATE about two weeks ago}.",
        "At {DATE that time} he was well.",
        "{DATE POD 2}, {DATE POD#3} and {DATE postoperative day four}",
        "Fever on {DATE the 14th postoperative day}.",
        "Given at {TIME 8:30 pm}, {TIME 14:05} and {TIME last night}.",
        "Stamped {TIME 2010-03-04T10:00:00}.",
        "He vomited {TIME three hours later}.",
        "Cough for {DURATION 2-3 weeks}.",
        "A {DURATION 3-day} history of fever over {DURATION the past few months}.",
        "{DURATION 3/7} hx of headache, review in {DURATION 2/52}, unwell for {DURATION 6/12}",
        "Diarrhea {DURATION x2d}, cough {DURATION x 3 weeks}",
        "Take it {SET twice daily} for {DURATION ten days}.",
        "Aspirin {SET b.i.d.} and morphine {SET q4h} or {SET q.6 hours}",
        "Scans {SET every 3 to 6 months}, dialysis {SET three times a week}.",
        "Her {PREPOSTEXP postoperative} course and {PREPOSTEXP pre-op} labs",
        "Pain for {DURATION two\nweeks} since {DATE March\n2010}.",
        "\U0001f60a \u0130 Seen {DATE today}.",
        "BP 120/80, pain 3/7, strength 5/5, a 2/6 murmur, titer 1:40.",
        "Grade 2/3, Gleason 3+4, 3/12 lymph nodes, vision 20/20.",
        "Improved from 8/10 pain, took 1/2 tablet.",
        "A 55-year-old man, 14 years of age, aged 3 months.",
        "Metformin 2000 mg, platelets 2010, specimen SP2010.",
        "Clearance 60 mL/min, 20 breaths per minute, 5 mg/day.",
        "Night sweats limit her activities of daily living.",
        "A second opinion on the 3D scan (Fig. 1d).",
        "Stage 2\nDay surgery",
        "Count: 4\n\ndays",
        "",
    ],
)
def test_finds_exactly_the_marked_times(case):
    mark = re.compile(r"\{(\w+) ([^}]*)\}")
    expected = [(words, time_class) for time_class, words in mark.findall(case)]
    assert mentions(processed(mark.sub(r"\2", case))) == expected


def test_reuses_a_time_layer_unless_told_to_overwrite():
    cas = Cas(TYPESYSTEM, sofa_string="Seen today for 3 days.")
    add(cas, types.TIME_MENTION, begin=0, end=4, timeClass="DATE")
    TIMES.process(cas)
    assert mentions(cas) == [("Seen", "DATE")]
    Times(overwrite=True).process(cas)
    assert mentions(cas) == [("today", "DATE"), ("3 days", "DURATION")]


def test_date_annotations_are_no_time_layer():
    cas = Cas(TYPESYSTEM, sofa_string="Seen today.")
    add(cas, "org.apache.ctakes.typesystem.type.textsem.DateAnnotation", begin=5, end=10)
    TIMES.process(cas)
    assert mentions(cas) == [("today", "DATE")]


def test_a_long_line_of_lab_values():
    assert mentions(processed("Na 140 K 4.1 BP 120/80 " * 5000 + "today")) == [("today", "DATE")]


def test_a_site_replaces_the_rules(tmp_path):
    path = tmp_path / "site.toml"
    path.write_text("[shapes]\nn = '\\d+'\n[times]\nDATE = ['(cycle | c) <n> (d <n>)?']")
    assert mentions(processed("Today is C2D8 of cycle 2.", Times(rules=path))) == [
        ("C2D8", "DATE"),
        ("cycle 2", "DATE"),
    ]


@pytest.mark.parametrize(
    ("rules", "complaint"),
    [
        ("", "is missing"),
        ("[times", "not valid TOML"),
        ("times = 3", "must be a table"),
        ("[times]\nDATES = []", "Did you mean 'DATE'"),
        ("[times]\nDATE = 'today'", "list of strings"),
        ("[times]\nDATE = ['(today']", "unclosed"),
        ("[times]\nDATE = ['? today']", "stray"),
        ("[times]\nDATE = ['<day>']", "unknown list or shape 'day'"),
        ("[lists]\na = ['x <a>']\n[times]\nDATE = ['<a>']", "refers to itself"),
        ("[shapes]\na = '('\n[times]\nDATE = []", "not a regular expression"),
        ("context = ['up to']\n[times]\nDATE = []", "single words"),
    ],
)
def test_a_bad_rule_file_is_named(tmp_path, rules, complaint):
    path = tmp_path / "site.toml"
    path.write_text(rules)
    with pytest.raises(SetupError, match=rf"site\.toml.*{complaint}"):
        Times(rules=path)


PIECES = ["3", "3/7", "2010", "May", "day", "weeks", "ago", "x", "q", "every", "on", "POD", "-", ".", " ", " ", "\n"]


@settings(derandomize=True, max_examples=200, deadline=None, database=None)
@given(st.lists(st.sampled_from(PIECES) | st.characters(exclude_characters="\r"), max_size=30).map("".join))
def test_times_are_trimmed_apart_and_the_same_for_crlf(text):
    cas = processed(text)
    found = mentions(cas)
    assert all(words and words == words.strip() for words, _ in found)
    assert all(first.end <= second.begin for first, second in pairwise(select(cas, types.TIME_MENTION)))
    assert mentions(processed(text.replace("\n", "\r\n"))) == [(w.replace("\n", "\r\n"), c) for w, c in found]
