"""An evaluation as plain data, and that data as tables. Neither holds any of a note's text."""

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any

from clincoref.evaluation.agreement import agreement
from clincoref.evaluation.metrics import METRICS, Score
from clincoref.evaluation.mistakes import ErrorClass, mistakes
from clincoref.evaluation.scoring import PERSON, Evaluation
from clincoref.evaluation.significance import intervals, wilcoxon

Summary = dict[str, Any]

_TITLES = {
    "mentions": "Mentions",
    "muc": "MUC",
    "bcub": "B-cubed",
    "ceafe": "CEAF-e",
    "ceafm": "CEAF-m",
    "blanc": "BLANC",
    "lea": "LEA",
    "conll": "CoNLL",
}
_BRIEF = ("muc", "bcub", "ceafe", "conll")


def summarise(evaluation: Evaluation, *, by_note: bool, list_errors: bool, rival: Evaluation | None) -> Summary:
    found = [(each.note.id, mistake) for each in evaluation.comparisons for mistake in mistakes(each)]
    counts, kinds = Counter(mistake.error for _, mistake in found), evaluation.by_kind()
    summary: Summary = {
        **_plain(evaluation.scores),
        "notes": len(evaluation.comparisons),
        "intervals": intervals(evaluation) if len(evaluation.comparisons) > 1 else None,
        "by_kind": {kind: _plain(scores) for kind, scores in kinds.items()},
        "without_people": _plain(evaluation.without_people()) if PERSON in kinds else None,
        "errors": {error: counts[error] for error in ErrorClass},
        "agreement": agreement(evaluation.comparisons)._asdict(),
    }
    if by_note:
        summary["by_note"] = {note: _plain(scores) for note, scores in evaluation.by_note().items()}
    if list_errors:
        summary["error_list"] = [{"note": note, **mistake._asdict()} for note, mistake in found]
    if rival:
        summary["against"] = {**_plain(rival.scores), "wilcoxon": wilcoxon(evaluation, rival)._asdict()}
    return summary


def as_text(summary: Summary) -> Iterator[str]:
    match = "exact spans" if summary["match"] == "exact" else "matched by head"
    singletons = "kept" if summary["singletons"] else "dropped"
    yield f"Notes: {summary['notes']:,}; {match}; singletons {singletons}; counts pooled over the notes\n"
    yield f"{'':8}{'recall':>10}{'precision':>10}{'F1':>10}{'   95% interval' if summary['intervals'] else ''}"
    for metric, title in _TITLES.items():
        interval = (
            "   {:.1f} to {:.1f}".format(*(100 * end for end in summary["intervals"][metric]))
            if summary["intervals"]
            else ""
        )
        yield f"{title:8}{''.join(map(_cell, summary[metric].values()))}{interval}"
    people = {"all but people": summary["without_people"]} if summary["without_people"] else {}
    yield from _table("F1 by kind", summary["by_kind"] | people)
    yield from _table("F1 by note", summary.get("by_note", {}))
    if against := summary.get("against"):
        yield from _table("F1 by system", {"this": summary, "the other": against})
        yield (
            "Wilcoxon test on each note's CoNLL score: p = {p:.2g}; better on {better:,}, worse on {worse:,}, "
            "tied on {tied:,}"
        ).format(**against["wilcoxon"])
    total = sum(summary["errors"].values()) or 1
    errors = (f"{error.replace('_', ' ')} {n:,} ({n / total:.0%})" for error, n in summary["errors"].items())
    yield f"\nErrors: {', '.join(errors)}"
    for row in summary.get("error_list", []):
        places = (
            "{}-{}".format(*row[key]) if row[key] else "none"
            for key in ("span", "gold_antecedent", "system_antecedent")
        )
        yield "  {}: {} at {}; antecedent in the gold {}, in the system {}".format(
            row["note"], row["error"].replace("_", " "), *places
        )
    measures = (
        f"{name} {'undefined' if value is None else f'{value:.3f}'}" for name, value in summary["agreement"].items()
    )
    yield f"Agreement: {', '.join(measures)}"


def _plain(scores: Mapping[str, Score]) -> Summary:
    return {metric: scores[metric]._asdict() for metric in METRICS}


def _table(title: str, rows: Mapping[str, Summary]) -> Iterator[str]:
    if rows:
        width = max(map(len, [title, *rows]))
        yield f"\n{title:{width}}{''.join(f'{_TITLES[metric]:>10}' for metric in _BRIEF)}"
        for name, scores in rows.items():
            yield f"{name:{width}}{''.join(_cell(scores[metric]['f1']) for metric in _BRIEF)}"


def _cell(fraction: float) -> str:
    return f"{100 * fraction:10.2f}"
