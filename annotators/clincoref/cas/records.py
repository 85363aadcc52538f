"""What a stage records about its work (model version, reasons for links), in cTAKES' `util.Pairs`."""

from collections.abc import Mapping

from cassis import Cas

from clincoref.cas import types
from clincoref.cas.access import FS, add, create, make_array, members_of, remove, select_unordered

_OWNER = "clincoref.stage"


def write_record(cas: Cas, stage: str, facts: Mapping[str, str]) -> None:
    """Keep `facts` in the CAS, in place of what this stage recorded before."""
    remove(cas, _records(cas, stage))
    pairs = [create(cas, types.PAIR, attribute=name, value=value) for name, value in {_OWNER: stage, **facts}.items()]
    add(cas, types.PAIRS, pairs=make_array(cas, pairs))


def read_record(cas: Cas, stage: str) -> dict[str, str]:
    return dict(fact for record in _records(cas, stage) for fact in _facts(record)[1:])


def _records(cas: Cas, stage: str) -> list[FS]:
    return [record for record in select_unordered(cas, types.PAIRS) if _facts(record)[:1] == [(_OWNER, stage)]]


def _facts(record: FS) -> list[tuple[str, str]]:
    return [(pair.attribute, pair.value) for pair in members_of(record.pairs) if hasattr(pair, "attribute")]
