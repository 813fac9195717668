"""Tiny Hugging Face checkpoints of each family, with random weights and real tokenizers."""

import io
import json

import sentencepiece
import torch
import transformers
from conftest import CHINESE, ENGLISH, ROOT
from tokenizers import ByteLevelBPETokenizer

LIBRARY = (ROOT / "examples/library-en.md").read_text("utf-8")
TEXTS = [ENGLISH, CHINESE, *LIBRARY.split("\n\n")]

_BART = {"d_model": 32, "encoder_layers": 2, "decoder_layers": 2, "max_position_embeddings": 200}
_BART |= {"encoder_attention_heads": 4, "decoder_attention_heads": 2, "init_std": 0.3}
_BART |= {"encoder_ffn_dim": 48, "decoder_ffn_dim": 64}
_T5 = {"d_model": 32, "d_kv": 16, "d_ff": 48, "num_layers": 2, "num_heads": 3}
_T5 |= {"relative_attention_num_buckets": 8, "relative_attention_max_distance": 12}


def _bytes(folder):
    trainer = ByteLevelBPETokenizer()
    specials = ["<s>", "<pad>", "</s>", "<unk>", "<mask>"]
    trainer.train_from_iterator(TEXTS, 500, 1, False, specials)
    trainer.save_model(str(folder))
    return transformers.BartTokenizer.from_pretrained(folder)


def _characters(folder):
    pieces = sorted({piece for char in "".join(TEXTS).lower() for piece in (char, f"##{char}")})
    specials = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"]
    lines = [*specials, *(piece for piece in pieces if piece == piece.strip())]
    (folder / "vocab.txt").write_text("\n".join(lines), "utf-8")
    return transformers.BertTokenizer.from_pretrained(folder)


def _unigram(path):
    model = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(TEXTS),
        model_writer=model,
        vocab_size=400,
        hard_vocab_limit=False,
        character_coverage=1.0,
        minloglevel=2,
        pad_id=0,
        eos_id=1,
        unk_id=2,
        bos_id=-1,
    )
    path.write_bytes(model.getvalue())
    return sentencepiece.SentencePieceProcessor(model_proto=model.getvalue())


def _sentinels(folder):
    _unigram(folder / "spiece.model")
    return transformers.T5Tokenizer.from_pretrained(folder, extra_ids=4)


def _marian(folder):
    processor = _unigram(folder / "both.spm")
    pieces = sorted(map(processor.id_to_piece, range(len(processor))))
    (folder / "vocab.json").write_text(json.dumps({piece: id for id, piece in enumerate(pieces)}))
    files = (str(folder / name) for name in ("both.spm", "both.spm", "vocab.json"))
    return transformers.MarianTokenizer(*files)


# Each has its model type, its tokenizer, its sizes, and generation settings of its own.
FAMILIES = {
    "bart": (
        "bart",
        _bytes,
        _BART,
        {"num_beams": 4, "forced_bos_token_id": 0, "forced_eos_token_id": 2, "min_length": 6}
        | {"length_penalty": 2.0, "early_stopping": True, "no_repeat_ngram_size": 3},
    ),
    "chinese-bart": ("bart", _characters, _BART, {"no_repeat_ngram_size": 2}),
    "mbart": ("mbart", _bytes, _BART | {"scale_embedding": True}, {"repetition_penalty": 1.5}),
    "pegasus": (
        "pegasus",
        _sentinels,
        _BART | {"activation_function": "relu", "scale_embedding": True},
        {"num_beams": 3, "length_penalty": 0.8, "repetition_penalty": 1.3, "min_length": 4},
    ),
    "marian": (
        "marian",
        _marian,
        _BART | {"activation_function": "swish", "scale_embedding": True},
        {"num_beams": 2, "bad_words_ids": [[7], [9, 9]], "early_stopping": "never"},
    ),
    "t5": ("t5", _sentinels, _T5, {"num_beams": 2, "no_repeat_ngram_size": 2}),
    "mt5": ("mt5", _sentinels, _T5, {"num_beams": 3, "suppress_tokens": [5, 6]}),
}


def make_checkpoint(family, folder):
    kind, make_tokenizer, sizes, generation = FAMILIES[family]
    tokenizer = make_tokenizer(folder)
    end = tokenizer.eos_token_id if tokenizer.eos_token else tokenizer.sep_token_id
    ids = {"eos_token_id": end, "pad_token_id": tokenizer.pad_token_id}
    ids["decoder_start_token_id"] = end if kind == "bart" else tokenizer.pad_token_id
    torch.manual_seed(0)
    config = transformers.AutoConfig.for_model(kind, vocab_size=len(tokenizer), **sizes, **ids)
    model = transformers.AutoModelForSeq2SeqLM.from_config(config).eval()
    with torch.no_grad():
        for parameter in model.parameters():
            if parameter.ndim == 1:  # as made, a mix-up of two norms or biases would not show
                parameter += 0.2 * torch.randn_like(parameter)
        if hasattr(model, "final_logits_bias"):
            model.final_logits_bias[0, end] = 3.0  # so that some hypotheses end by themselves
    model.generation_config = transformers.GenerationConfig(max_length=24, **ids, **generation)
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return model, tokenizer
