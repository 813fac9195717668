"""A PDF's text, with its lines joined into paragraphs and its running heads left out."""

import re
import statistics
import threading
import unicodedata
from collections import Counter
from collections.abc import Iterator
from typing import IO, Any, NamedTuple

from keygist.errors import KeygistError
from keygist.io.files import check_size
from keygist.text.script import is_han
from keygist.text.sentences import is_finished

_LOCK = threading.Lock()  # PDFium is not thread-safe
_MARGIN = 0.1  # of a page's height at each end, where running heads and page numbers stand
_PAGE_NUMBER = re.compile(
    r"(?i)\W*(?:page |第 ?)?\d{1,4}(?: ?页)?(?: ?(?:/|of|共) ?\d{1,4} ?页?)?\W*"
)
# A word broken at a line's end, as PDFium marks it.
_HYPHEN = re.compile(r"(?<!\w)(\w*+)[\x02\ufffe](\w*)")
_LIGATURE = re.compile("[\ufb00-\ufb06\u2f00-\u2fd5]")  # and radicals that stand for characters
_SCAN_CHARS = 20  # a scanned page may still have a stamp or a number as text


class _Page(NamedTuple):
    lines: list[str]
    in_margins: list[str]


class _Line(NamedTuple):
    text: str
    width: int


def pdf_fields(file: IO[bytes], name: str) -> dict[str, Any]:
    with _LOCK:
        pages = _read_pages(file, name)
    lines = [_Line(line, _width(line)) for line in _without_margins(pages)]
    full = statistics.quantiles([line.width for line in lines] * 2, n=4)[2] if lines else 0
    parts = []
    for line, following in zip(lines, [*lines[1:], _Line("\n", 0)], strict=False):
        finished = is_finished(line.text, 0, len(line.text))
        wraps = line.width > (0.9 if finished else 0.6) * full and full > 30
        if not (wraps or following.text[0].islower()):
            gap = "\n\n"
        elif finished and not following.text[0].islower():
            gap = "\n"  # a heading may follow
        else:
            gap = "" if is_han(line.text[-1]) or is_han(following.text[0]) else " "
        parts += [line.text, gap]
    return {"text": "".join(parts).strip()}


def _read_pages(file: IO[bytes], name: str) -> list[_Page]:
    import pypdfium2

    try:
        pdf = pypdfium2.PdfDocument(file)
    except pypdfium2.PdfiumError as error:
        if error.err_code in (pypdfium2.raw.FPDF_ERR_PASSWORD, pypdfium2.raw.FPDF_ERR_SECURITY):
            raise KeygistError(f"{name}: encrypted; save it without a password") from error
        raise
    pages, size, scanned = [], 0, 0
    with pdf:
        for page in pdf:
            content, (_, bottom, _, top) = page.get_textpage(), page.get_bbox()
            text, margin = content.get_text_range(), _MARGIN * (top - bottom)
            check_size(size := size + len(text), name)
            if len(text.strip()) < _SCAN_CHARS:
                scanned += any(page.get_objects([pypdfium2.raw.FPDF_PAGEOBJ_IMAGE]))
            edges = (
                content.get_text_bounded(bottom=top - margin),
                content.get_text_bounded(top=bottom + margin),
            )
            pages.append(_Page(_lines(text), _lines("\n".join(edges))))
            page.close()
    if 2 * scanned > len(pages):
        raise KeygistError(
            f"{name}: scanned ({scanned} of {len(pages)} pages are pictures with no text); "
            "run OCR on it first"
        )
    return pages


def _lines(text: str) -> list[str]:
    def mended(match: re.Match[str]) -> str:
        hyphenated = f"{match[1]}-{match[2]}"
        return hyphenated if hyphenated in text or not match[2].islower() else match[1] + match[2]

    text = _LIGATURE.sub(lambda m: unicodedata.normalize("NFKC", m[0]), _HYPHEN.sub(mended, text))
    return [line for line in map(str.strip, text.splitlines()) if line]


def _without_margins(pages: list[_Page]) -> Iterator[str]:
    def shape(line: str) -> str:
        return re.sub(r"\d+", "0", line)

    seen = Counter(each for page in pages for each in set(map(shape, page.in_margins)))
    for lines, in_margins in pages:
        numbers = [line for line in [*in_margins, *lines[-1:]] if _PAGE_NUMBER.fullmatch(line)]
        heads = [line for line in in_margins if seen[shape(line)] >= max(2, len(pages) / 3)]
        full = 0.8 * max(map(_width, lines), default=0)
        running = {
            *numbers,
            *(h for h in heads if _width(h) < full and not h.endswith((".", "。"))),
        }
        yield from (line for line in lines if line not in running)


def _width(line: str) -> int:
    return (len(line) + len(line.encode(errors="replace"))) // 2  # a Han character counts twice
