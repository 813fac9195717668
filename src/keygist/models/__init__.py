"""The architectures, one short file each."""

from collections.abc import Callable

from keygist.config import NetworkSettings
from keygist.features.vocabulary import Vocabulary
from keygist.models.base import Network
from keygist.models.extractive import Extractive
from keygist.models.global_local import GlobalLocal
from keygist.models.guided import Guided
from keygist.models.pointer import Pointer
from keygist.models.ranker import Ranker
from keygist.models.seq2seq import Seq2Seq

ARCHITECTURES: dict[str, Callable[[NetworkSettings, Vocabulary], Network]] = {
    "seq2seq": Seq2Seq,
    "pointer": Pointer,
    "guided": Guided,
    "global-local": GlobalLocal,
    "extractive": Extractive,
    "ranker": Ranker,
}
