"""The architectures, one short file each."""

from collections.abc import Callable

import torch

from keygist.config import SEQUENCE_BASELINES, NetworkSettings
from keygist.features.batch import Arrays
from keygist.features.vocabulary import Vocabulary
from keygist.models.abs import ABS
from keygist.models.base import Network
from keygist.models.cgu import CGU, CGUPointer
from keygist.models.copynet import CopyNet
from keygist.models.coselective import Coselective
from keygist.models.dca import DCA
from keygist.models.extractive import Extractive
from keygist.models.global_local import GlobalLocal
from keygist.models.graph2seq import Graph2Seq
from keygist.models.guided import Guided
from keygist.models.hm_gdc import RecurrentTranslator, TransformerTranslator
from keygist.models.kign import KIGN, KeywordPointer
from keygist.models.pointer import Pointer
from keygist.models.ranker import Ranker
from keygist.models.seq2seq import Seq2Seq
from keygist.models.table2text import Table2Text
from keygist.runtime.folder import Blueprint


def _pointer(settings: NetworkSettings, vocabulary: Vocabulary) -> Network:
    return (KeywordPointer if settings.guide else Pointer)(settings, vocabulary)


def _commenter(settings: NetworkSettings, vocabulary: Vocabulary) -> Network:
    return (Seq2Seq if settings.baseline in SEQUENCE_BASELINES else Graph2Seq)(settings, vocabulary)


def _translator(settings: NetworkSettings, vocabulary: Vocabulary) -> Network:
    form = TransformerTranslator if settings.form == "transformer" else RecurrentTranslator
    return form(settings, vocabulary)


ARCHITECTURES: dict[str, Callable[[NetworkSettings, Vocabulary], Network]] = {
    "abs": ABS,
    "seq2seq": Seq2Seq,
    "copynet": CopyNet,
    "pointer": _pointer,
    "cgu": CGU,
    "cgu-pointer": CGUPointer,
    "kign": KIGN,
    "coselective": Coselective,
    "guided": Guided,
    "table2text": Table2Text,
    "graph2seq": _commenter,
    "hm-gdc": _translator,
    "dca": DCA,
    "global-local": GlobalLocal,
    "extractive": Extractive,
    "ranker": Ranker,
}


def build_network(blueprint: Blueprint, weights: Arrays) -> Network:
    """Parts that `weights` lacks, such as coverage added in fine-tuning, start afresh."""
    config = blueprint.config
    network = ARCHITECTURES[config.architecture](config.network, blueprint.vocabulary)
    network.load_state_dict({k: torch.tensor(array) for k, array in weights.items()}, strict=False)
    return network
