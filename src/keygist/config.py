"""A model's settings: typed, frozen, and strict about unknown keys."""

from typing import Annotated, Literal

from msgspec import Meta, Struct, structs

FORMAT_VERSION = 1

Count = Annotated[int, Meta(ge=1)]
Share = Annotated[float, Meta(ge=0, lt=1)]
Amount = Annotated[float, Meta(ge=0, le=1000)]

Style = Literal["auto", "news", "paper"]
STYLES: tuple[Style, ...] = ("auto", "news", "paper")
CLOSENESS_LEVELS = 4
PAPER_WORDS = 200  # the length of an oracle's summary, and of `global-local`'s as published
FORMATS = (
    "text",
    "html",
    "pdf",
    "docx",
    "lines",
    "jsonl",
    "json",
    "csv",
    "xlsx",
    "parquet",
    "lcsts",
    "story",
    "box",
)

# The architectures that score parts of a document, and the job of each. All others write text.
SCORERS = {"global-local": "summarize", "extractive": "summarize", "ranker": "keywords"}
# The generators that read something other than running text, and the job of each.
STRUCTURED = {"table2text": "describe", "graph2seq": "comment", "hm-gdc": "translate"}
UNBUNDLED = STRUCTURED | {"dca": "link"}  # the user trains a model for each of these jobs
SEQUENCE_BASELINES = ("title", "text", "both")  # `graph2seq`'s baselines that are `seq2seq`


def job_of(architecture: str) -> str:
    return SCORERS.get(architecture) or UNBUNDLED.get(architecture, "headline")


class Settings(Struct, frozen=True, forbid_unknown_fields=True, kw_only=True):
    pass


class TextSettings(Settings, frozen=True):
    unit: Literal["character", "word", "subword"] = "character"
    window: Annotated[int, Meta(ge=8, le=4096)] = 160  # source tokens read
    # Read a long text's best sentences, not its opening. With None, `train` tries both on dev.
    condense: bool | None = None
    frame: bool = True  # read a letter's headers, greeting and sign-off too
    max_output: Annotated[int, Meta(ge=1, le=1024)] = 60  # tokens written
    vocabulary: Annotated[int, Meta(ge=8)] = 6000  # tokens that can be written without copying
    source_vocabulary: Count = 20000  # tokens with an embedding, those above included
    min_count: Count = 2
    textrank_words: Annotated[int, Meta(ge=0, le=100)] = 0  # keywords found in each source
    # table2text
    signed_numbers: bool = False  # -3.5 and <5 are single tokens
    field_order: Literal["sorted", "given"] = "sorted"
    field_count: Count = 3  # records that a field must be in to have an embedding of its own
    # graph2seq
    vertices: Annotated[int, Meta(ge=16, le=512, multiple_of=16)] = 32  # at most
    vertex_window: Annotated[int, Meta(ge=1, le=512)] = 64  # tokens read of a vertex's text
    edges: Literal["sentences", "tfidf"] = "sentences"
    title_words: bool = True  # are keywords too, and marked as the title's
    # hm-gdc
    run: Annotated[int, Meta(ge=1, le=1024)] = 16  # consecutive sentences that are read together


class NetworkSettings(Settings, frozen=True):
    embedding: Count = 128
    hidden: Annotated[int, Meta(ge=2, multiple_of=2)] = 256  # half for each encoder direction
    encoder_layers: Count = 1
    dropout: Share = 0.1
    # seq2seq and the models built on it
    decoder_layers: Count = 1
    attention: Literal["additive", "bilinear", "dot", "selu"] = "bilinear"
    readout: Literal["linear", "selu"] = "linear"
    coverage: bool = False
    input_feeding: bool = False
    guide: bool = False
    guide_hidden: Count = 128
    # the convolutional gated unit
    convolution: Literal["none", "paper", "code"] = "none"
    self_attention: Literal["none", "paper", "code"] = "none"
    residual: bool = True
    # abs
    encoder: Literal["attention", "convolution", "bag", "none"] = "attention"
    history: Annotated[int, Meta(ge=1, le=20)] = 5  # C, the output tokens that it sees
    reach: Annotated[int, Meta(ge=0, le=20)] = 2  # Q, source tokens on each side of a position
    # copynet
    copy_score: Literal["paper", "code"] = "code"
    selective_read: bool = True
    # coselective
    gate: Literal["co", "key", "self", "none"] = "co"
    fusion: Literal["hierarchical", "gated", "concat"] = "hierarchical"
    copy: Literal["dual", "sentence", "none"] = "dual"
    threshold: Annotated[float, Meta(ge=0, le=1)] = 0.2  # above which a word is tagged
    # table2text
    field_input: Literal["gate", "concat", "concat-positions", "none"] = "gate"
    dual_attention: bool = True
    field_embedding: Count = 50
    position_embedding: Count = 5
    mentions: bool = True  # each field is marked with how much of it the text is to tell
    copy_head: bool = True  # graph2seq has it too
    # graph2seq
    vertex_layers: Annotated[int, Meta(ge=0, le=12)] = 1
    graph_layers: Annotated[int, Meta(ge=0, le=12)] = 1
    heads: Count = 4
    positions: Literal["learned", "sinusoidal"] = "learned"
    initial: Literal["title", "max", "mean"] = "title"  # the decoder's first state
    baseline: Literal["none", "title", "text", "both", "words", "keywords", "sentences"] = "none"
    # hm-gdc
    form: Literal["transformer", "recurrent"] = "transformer"
    document: Literal["both", "encoder", "decoder", "none"] = "both"  # where the context enters
    descent: Literal["sentences", "words"] = "sentences"  # what the weights down sum to 1 over
    scope: Literal["sentence", "run"] = "sentence"  # the words that the decoder's G attends to
    smoothing: Share = 0.0  # of the labels
    # dca
    local: Literal["attention", "convolution"] = "attention"
    dynamic: Literal["neighbours", "linked", "none"] = "neighbours"
    pooling: Literal["top", "softmax", "mean"] = "top"
    order: Literal["offset", "size", "random"] = "offset"
    objective: Literal["softmax", "margin", "reinforce"] = "softmax"
    cues: bool = True  # features of names, counts and links, beside the paper's five
    shortlist: Annotated[int, Meta(ge=0, le=50)] = 0  # candidates kept; 0 keeps all
    remembered: Annotated[int, Meta(ge=1, le=1024)] = 32  # the latest linked entities
    neighbours: Annotated[int, Meta(ge=1, le=1000)] = 8  # of each of them
    # the rest
    word_buckets: Count = 16384  # rows of `guided`'s table of hashed words and endings
    decoder: Literal["concat", "attentive"] = "concat"  # this and the next two: `global-local`
    context: Literal["both", "local", "global", "none"] = "both"
    vectors: str = ""  # a file of word vectors in GloVe's format, which then stay fixed


class TrainingSettings(Settings, frozen=True):
    batch_size: Count = 64
    accumulate: Count = 1  # parts that a batch is cut into, to save memory
    optimizer: Literal["adamw", "adam", "adagrad", "sgd", "muon"] = "adamw"
    learning_rate: Amount = 0.003
    schedule: Literal["linear", "constant", "cosine", "halving", "plateau"] = "linear"
    halve_after: Count = 6  # epochs, with the halving schedule
    max_norm: Amount = 0.0  # of an embedding row, enforced after each epoch
    average: Literal["token", "example"] = "token"  # what weighs the same in the loss
    weight_decay: Amount = 0.05
    clip: Amount = 2.0
    max_epochs: Count = 30  # caps a plan made from minutes
    evaluations: Count = 20
    patience: Count = 6  # evaluations without a better dev loss before stopping
    coverage_from: Share = 0.8  # share of the steps after which the coverage loss counts
    predicted_from: Share = 0.6  # share of the steps after which keywords are the tagger's
    mert: Literal["off", "rouge1", "rouge2", "rougeL", "duc"] = "off"  # the measure to tune for
    stage_rows: Count | None = None  # for MERT or the guide; None: in proportion to the steps
    hide_values: Share = 0.3  # of a record's values, shown as unknown words to teach copying
    references: Count = 8  # an article's comments that share one pass of the encoder
    context_from: Annotated[float, Meta(ge=0, le=1)] = 0.8  # share of the steps on lone sentences
    hints: Share = 0.1  # of the sentences, followed by a word of their translation
    precision: Literal["auto", "float32"] = "auto"  # auto: bf16 where the hardware has it
    weights: Literal["float32", "int8"] = "float32"  # as stored
    output_layer: Literal["int8", "float32"] = "int8"  # its arithmetic in the exported graph
    skip_bad_rows: bool = False
    unlabelled_rows: bool = False  # a scorer counts the words of rows without a reference
    seed: Annotated[int, Meta(ge=0, lt=2**31)] = 0


class SearchSettings(Settings, frozen=True):
    beam: Annotated[int, Meta(ge=1, le=100)] = 4
    length_penalty: Amount = 1.0  # finished outputs rank by log-probability / length ** this
    no_repeat: Count = 3  # no n-gram of this size is written twice
    within_source: bool = False  # a very short text gets an output no longer than itself
    min_output: Annotated[int, Meta(ge=0)] = 0  # tokens
    closeness: Annotated[float, Meta(ge=0, le=CLOSENESS_LEVELS)] = 3.5  # see features.controls
    # The chance of a fault from which a plain shortening is preferred; see search.doubt.
    plain_from: Annotated[float, Meta(ge=0, le=1)] = 1.0
    recombine: Annotated[int, Meta(ge=0)] = 0  # merge hypotheses that end in so many like tokens
    source_only: bool = False
    overlap: tuple[float, float, float, float] = (0.0, 0.0, 0.0, 0.0)  # see search.overlap
    replace_unknown: bool = False  # by the most attended source token
    guide_weight: Share = 0.1  # 1 - a, for a model with a prediction guide
    temperature: Annotated[float, Meta(ge=0, le=2)] = 0.0  # of sampling; 0 is plain beam search
    top_k: Annotated[int, Meta(ge=1, le=1000)] = 20  # tokens that a sample chooses among
    whole_phrases: Amount = 0.0  # a ranker's leaning to long phrases that stand whole


class ModelConfig(Settings, frozen=True):
    architecture: str
    format_version: int = FORMAT_VERSION
    language: Literal["zh", "en"] = "en"
    text: TextSettings = TextSettings()
    network: NetworkSettings = NetworkSettings()
    training: TrainingSettings = TrainingSettings()
    search: SearchSettings = SearchSettings()

    def condensing(self, condense: bool | None) -> ModelConfig:
        return structs.replace(self, text=structs.replace(self.text, condense=condense))
