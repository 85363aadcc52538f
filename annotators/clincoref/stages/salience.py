"""The `salience` annotator."""

from pathlib import Path

from cassis import Cas

from clincoref.cas import types
from clincoref.coref.salience import SalienceModel
from clincoref.coref.weights import DEFAULT_MODEL
from clincoref.engine.parameters import parameter
from clincoref.stages.mention_table import TABLE_READS, TABLE_USES, MentionStage


class Salience(MentionStage):
    """Sets each markable's confidence to the probability that it is in a chain."""

    reads = TABLE_READS
    uses = TABLE_USES
    writes = (types.MARKABLE_SALIENCE,)

    model: Path = parameter(default=DEFAULT_MODEL, help="the folder of a trained model", built_by="clincoref train")

    def initialize(self) -> None:
        super().initialize()
        self._model = SalienceModel(self.model)

    def process(self, cas: Cas) -> None:
        mentions = self.mention_table(cas)
        for mention, salience in zip(mentions, self._model.predict(mentions), strict=True):
            mention.source.confidence = salience
