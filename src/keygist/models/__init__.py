"""The architectures, one short file each."""

from keygist.models.base import Generator
from keygist.models.guided import Guided
from keygist.models.pointer import Pointer
from keygist.models.seq2seq import Seq2Seq

ARCHITECTURES: dict[str, type[Generator]] = {
    "seq2seq": Seq2Seq,
    "pointer": Pointer,
    "guided": Guided,
}
