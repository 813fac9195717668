"""keygist and its peers on one pretrained model. Each maps a list of rows to their results."""

from collections.abc import Callable
from pathlib import Path

MODEL, WINDOW = "facebook/bart-large-cnn", 1024
System = Callable[[list[dict]], list[dict]]


def _tokenizer():
    from huggingface_hub import hf_hub_download
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(hf_hub_download(MODEL, "tokenizer.json"))
    tokenizer.enable_truncation(WINDOW)
    return tokenizer


def truncated(rows: list[dict]) -> list[dict]:
    """With only the text that the peers read."""
    tokenizer = _tokenizer()
    return [row | {"text": tokenizer.decode(tokenizer.encode(row["text"]).ids)} for row in rows]


def transformers(threads: int) -> System:
    """In float32, with the model's own generation config."""
    import torch
    from transformers import AutoModelForSeq2SeqLM

    torch.set_num_threads(threads)
    model, tokenizer = AutoModelForSeq2SeqLM.from_pretrained(MODEL), _tokenizer()

    def summarise(row: dict) -> dict:
        [ids] = model.generate(torch.tensor([tokenizer.encode(row["text"]).ids])).tolist()
        return {"output": tokenizer.decode(ids).strip()}

    return lambda rows: list(map(summarise, rows))


def ctranslate2(work: Path, threads: int, beam: int) -> System:
    """In int8, with the model's own generation config but for the beam."""
    import ctranslate2

    if not (folder := work / "ctranslate2").exists():
        converter = ctranslate2.converters.TransformersConverter(MODEL)
        converter.convert(str(folder), quantization="int8")
    translator = ctranslate2.Translator(str(folder), compute_type="int8", intra_threads=threads)
    tokenizer = _tokenizer()

    def summarise(rows: list[dict]) -> list[dict]:
        results = translator.translate_batch(
            [tokenizer.encode(row["text"]).tokens for row in rows],
            [["<s>"]] * len(rows),
            beam_size=beam,
            length_penalty=2,
            min_decoding_length=55,
            max_decoding_length=141,
            no_repeat_ngram_size=3,
        )
        written = (map(tokenizer.token_to_id, result.hypotheses[0]) for result in results)
        return [{"output": tokenizer.decode(list(ids)).strip()} for ids in written]

    return summarise


def ours(threads: int, precision: str = "int8", **options) -> System:
    import keygist

    model = keygist.load(MODEL, precision=precision)
    return lambda rows: [
        result.to_dict()
        for result in keygist.summarize(rows, model=model, threads=threads, **options)
    ]
