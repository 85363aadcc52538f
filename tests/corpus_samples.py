"""One invented note in every format. Each has the chain {A polyp | It} and the singleton {the cecum}."""

import json

from support import xmi

TEXT = "A polyp is in the cecum .\nIt is flat ."
CHAINS = [["A polyp", "It"], ["the cecum"]]
DKPRO = 'xmlns:coref="http:///de/tudarmstadt/ukp/dkpro/core/api/coref/type.ecore"'


def anafora(entities, *relations):
    """Entities are {id: span}, and a relation is its type and then its members."""
    parts = [f"<entity><id>{e}</id><span>{span}</span><type>Markable</type></entity>" for e, span in entities.items()]
    for number, (kind, first, *others) in enumerate(relations):
        members = "".join(f"<Coreferring_String>{other}</Coreferring_String>" for other in others)
        properties = f"<properties><FirstInstance>{first}</FirstInstance>{members}</properties>"
        parts.append(f"<relation><id>{number}@r</id><type>{kind}</type>{properties}</relation>")
    return "\n".join(['<?xml version="1.0" encoding="UTF-8"?>', "<data><annotations>", *parts, "</annotations></data>"])


def conllu(*rows):
    """A row is a comment, a blank, or `NUMBER WORD GOVERNOR MISC`."""
    pattern = "{}\t{}\t_\t_\t_\t_\t{}\t_\t_\t{}"
    return "".join(f"{pattern.format(*row.split()) if row[:1].isdigit() else row}\n" for row in rows)


def markables(*spans):
    """With ids from 10."""
    return "".join(
        f'<textsem:Markable xmi:id="{n}" sofa="1" begin="{begin}" end="{end}"/>'
        for n, (begin, end) in enumerate(spans, 10)
    )


def dkpro(text, *chains):
    elements, number = [], 10
    for chain in chains:
        elements.append(f'<coref:CoreferenceChain {DKPRO} xmi:id="{number}" sofa="1" first="{number + 1}"/>')
        for place, (begin, end) in enumerate(chain, 1):
            onward = f'next="{number + place + 1}"' if place < len(chain) else ""
            features = f'xmi:id="{number + place}" sofa="1" begin="{begin}" end="{end}" {onward}'
            elements.append(f"<coref:CoreferenceLink {DKPRO} {features}/>")
        number += len(chain) + 1
    return xmi(text, "\n".join(elements), " ".join(map(str, range(10, number)))).decode()


_MARKABLES = markables((0, 7), (26, 28), (14, 23))
_CELLS = [
    *[("A", "(1"), ("polyp", "1)"), ("is", "-"), ("in", "-"), ("the", "(2"), ("cecum", "2)"), (".", "-"), None],
    *[("It", "(1)"), ("is", "-"), ("flat", "-"), (".", "-"), None],
]

# The labels come first.
SAMPLES = {
    "jsonl": {
        "n.jsonl": json.dumps(
            {"id": "n", "text": TEXT, "chains": [{"mentions": [[0, 7, 2, 7], [26, 28]]}, {"mentions": [[14, 23]]}]}
        )
    },
    "craft": {"n.json": '{"chains": [[[[0, 7]], [[26, 28]]]], "other_noun_phrases": [[[14, 23]]]}', "n.txt": TEXT},
    "anafora": {
        "n.Coreference.gold.completed.xml": anafora(
            {"1@e@n@gold": "0,7", "2@e@n@gold": "26,28", "3@e@n@gold": "14,23"},
            ("Identical", "1@e@n@gold", "2@e@n@gold"),
            ("Whole/Part", "3@e@n@gold", "1@e@n@gold"),
        ),
        "n": TEXT,
    },
    "i2b2": {
        "chains/n.txt.chains": 'c="a polyp" 1:0 1:1||c="it" 2:0 2:0||t="coref problem"\n',
        "concepts/n.txt.con": 'c="a polyp" 1:0 1:1||t="problem"\nc="the cecum" 1:4 1:5||t="problem"\n',
        "docs/n.txt": TEXT,
    },
    "brat": {
        "n.ann": "T1\tProblem 0 7\tA polyp\nT2\tSite 14 23\tthe cecum\nT3\tProblem 26 28\tIt\n"
        "R1\tCoreference Arg1:T3 Arg2:T1\nR2\tLocated Arg1:T1 Arg2:T2\n*\tOVERLAP T1 T2\nA1\tNegated T2\n",
        "n.txt": TEXT,
    },
    "conll": {
        "n.v4_gold_conll": "#begin document (n); part 000\n"
        + "".join("n  0  0  {}  NN  *  -  -  -  -  *  {}\n".format(*row) if row else "\n" for row in _CELLS)
        + "#end document\n"
    },
    "corefud": {
        "n.conllu": conllu(
            *["# newdoc id = n", "1 A 2 Entity=(e1-problem-2", "2 polyp 6 Entity=e1)", "3 is 6 _", "4 in 6 _"],
            *["5 the 6 Entity=(e2-site-2", "6 cecum 0 Entity=e2)", "7 . 6 _", ""],
            *["1 It 3 Entity=(e1-problem-1)", "2 is 3 _", "3 flat 0 _", "4 . 3 _", ""],
        )
    },
    "dkpro": {"n.xmi": dkpro(TEXT, [(0, 7), (26, 28)], [(14, 23)])},
    "ctakes": {
        "n.txt.xmi": xmi(
            TEXT,
            _MARKABLES + '<relation:CollectionTextRelation xmi:id="20" category="Identity" members="10 11"/>',
            "10 11 12 20",
        ).decode()
    },
    "legacy": {
        "n.xml": xmi(
            TEXT,
            _MARKABLES.replace("textsem:Markable", "example:NEMarkable", 2)
            + '<relation:RelationArgument xmi:id="15" argument="10"/>'
            + '<relation:RelationArgument xmi:id="16" argument="11"/>'
            + '<relation:CollectionTextRelation xmi:id="20" category="CoreferenceChain" members="15 16"/>',
            "10 11 12 20",
        ).decode()
    },
}
