"""Every scorer with every decoder, through real pipelines."""

from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import clincoref
from clincoref.coref.choices import comparisons
from clincoref.coref.columns import Columns
from clincoref.coref.decoders import best_accepted, first_accepted, join_chains, search_bell_tree
from clincoref.coref.families import DECODERS
from clincoref.coref.knowledge import Knowledge
from clincoref.coref.linear import LinearResolver, Scored, Scorer
from clincoref.coref.links import EVIDENCE
from clincoref.coref.partition import best_partition
from clincoref.coref.weights import DEFAULT_MODEL, Weights
from clincoref.corpora.formats import read_corpus
from clincoref.engine.pipeline import read_pipeline
from clincoref.errors import SetupError
from clincoref.terminology.dictionary import Dictionary
from clincoref.training.model import Trainer
from clincoref.training.recipe import Recipe
from marked_notes import marked
from support import REPOSITORY, chains_in, piped, write

FAMILIES = [(method, decoder) for method, decoders in DECODERS.items() for decoder in decoders]
SENTENCES = [
    "A mass was seen.",
    "The mass is firm.",
    "It grew.",
    "No mass.",
    "\n\nPLAN:\n\n",
    "They hurt.",
    "😊",
    "Cyst",
]


@pytest.fixture(scope="module")
def trainer():
    return Trainer(read_pipeline("default"))


@pytest.fixture(scope="module")
def resolvers(trainer, tmp_path_factory):
    """For each family, the pipeline from salience to resolver."""
    examples = trainer.examples(read_corpus(REPOSITORY / "examples/corpus/train"))
    found = {}
    for method, decoders in DECODERS.items():
        model = DEFAULT_MODEL
        if method not in ("sieve", "network"):
            trainer.fit(model := tmp_path_factory.mktemp(method), examples, Recipe(method))
        for decoder in decoders:
            lines = f'set model="{model}"', "add salience", f"add resolver method={method} decoder={decoder}"
            found[method, decoder] = piped(tmp_path_factory.mktemp("piper"), *lines)
    return found


def columns_of(trainer, text):
    [example] = trainer.examples([marked(text)])
    return Columns(example.mentions, Knowledge(DEFAULT_MODEL, Dictionary().ancestors))


@pytest.mark.parametrize("family", FAMILIES, ids="-".join)
def test_every_family_resolves_an_easy_note(trainer, resolvers, family):
    cas = trainer.annotate(marked("A nodule was found in the lung. The nodule is small. There is no fever."))
    assert chains_in(resolvers[family].process(cas)) == [["A nodule", "The nodule"]]


@settings(max_examples=15)
@given(st.lists(st.sampled_from(SENTENCES), max_size=12))
def test_every_family_gives_a_partition_of_any_note(trainer, resolvers, sentences):
    cas = trainer.annotate(marked(" ".join(sentences)))
    for resolver in resolvers.values():
        chains = clincoref.chains(resolver.process(cas))
        spans = [(mention.begin, mention.end) for chain in chains for mention in chain.mentions]
        assert len(spans) == len(set(spans))
        assert all(0 <= mention.confidence <= 1 for chain in chains for mention in chain.mentions[1:])


@pytest.mark.parametrize("decoder", DECODERS["sieve"])
@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("A polyp was found in the cecum. It was removed.", [["A polyp", "It"]]),
        ("The nodules abut a rib. They are small.", [["The nodules", "They"]]),
        ("A polyp was found. It was decided to operate.", []),
        ("There is no mass. The mass is gone.", []),
        ("A left renal cyst is seen. The right renal cyst is new.", []),
    ],
)
def test_the_sieve(trainer, resolvers, decoder, text, expected):
    assert chains_in(resolvers["sieve", decoder].process(trainer.annotate(marked(text)))) == expected


def test_hobbs_searches_the_pronouns_own_sentence_first_and_salience_follows_the_topic(trainer, resolvers):
    cas = trainer.annotate(marked("The tumor grew. The tumor bled. After a seizure, it was resected."))
    assert ["a seizure", "it"] in chains_in(resolvers["sieve", "hobbs"].process(cas))
    assert chains_in(resolvers["sieve", "lappin_leass"].process(cas)) == [["The tumor", "The tumor", "it"]]


def test_candidate_chains_come_in_the_published_order(trainer):
    text = "Summary\n\nA cyst is seen. A polyp is seen. The polyp is flat. A rib is broken." + " Yes, indeed." * 6
    columns = columns_of(trainer, text + " A rash is seen. A cough is heard. The cyst is small.")
    *_, last = comparisons(columns, ["same_head"])
    choices = last.chains(np.array([0, 1, 2, 2, 4, 5, 6]))
    assert [columns.mentions[n].head for n in choices.antecedents] == ["polyp", "cough", "rash", "summary", "cyst"]
    assert choices.features[:, 0].tolist() == [0, 0, 0, 0, 1]


def test_closest_first_and_best_first_differ():
    scored = Scored(3, np.array([2, 1, 0]), np.array([-1, 1, 2]), np.zeros(3), np.zeros((3, len(EVIDENCE))))
    assert (first_accepted(scored).antecedent, best_accepted(scored).antecedent) == (1, 0)


def test_the_beam_undoes_a_weak_link_that_greedy_search_is_stuck_with(trainer):
    """Only a chain with both a left and an unsided mass makes the last decision doubtful, so the beam avoids it."""
    columns = columns_of(trainer, "A left mass is seen. The mass is firm. The right mass is soft.")
    description = {"pair_features": ["other_side"], "vocabulary": {"side": ["right"]}, "context": "none"}
    arrays = {"candidate": np.array([-3, 0, 0, 0]), "mention": np.array([0, 2.9]), "context": np.zeros(0), "bias": 0.1}
    scorer = Scorer(LinearResolver(Weights(description, arrays), search_bell_tree), columns, 0.5)
    assert next(join_chains(best_accepted, scorer))[:2] == (1, 0)
    assert [link[:2] for link in search_bell_tree(scorer)] == [(2, 1)]


def partitions(items):
    if not items:
        yield []
        return
    for rest in partitions(items[1:]):
        yield [items[:1], *rest]
        yield from ([*rest[:n], items[:1] + group, *rest[n + 1 :]] for n, group in enumerate(rest))


@settings(max_examples=25)
@given(st.integers(0, 10**6), st.integers(1, 6))
def test_the_integer_program_finds_the_best_of_all_partitions(seed, count):
    lower = np.tril(np.random.default_rng(seed).normal(size=(count, count)), -1)
    gains = lower + lower.T

    def total(partition):
        return sum(gains[pair] for group in partition for pair in combinations(group, 2))

    assert total(best_partition(gains)) == pytest.approx(max(map(total, partitions(list(range(count))))), abs=0.002)


def test_the_integer_program_takes_many_items_a_few_at_a_time():
    kinds = np.arange(60) % 3
    groups = best_partition(np.where(kinds[:, None] == kinds, 1.0, -1.0))
    assert sorted(groups) == [list(range(kind, 60, 3)) for kind in range(3)]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("add resolver method=pair", "holds the method 'network'.*clincoref train"),
        ("add resolver decoder=beam", "has no decoder 'beam'"),
        ("add resolver method=sieve decoder=ilp", "lappin_leass or hobbs"),
        ("add resolver method=sieve sieve_rules=rules.toml", "unknown feature 'same_hed'"),
    ],
)
def test_a_wrong_choice_is_refused_before_any_note(tmp_path, line, message):
    write(tmp_path, {"rules.toml": 'never = []\n[passes.a]\nconfidence = 1\nneeds = ["same_hed"]'})
    with pytest.raises(SetupError, match=message):
        piped(tmp_path, line)
