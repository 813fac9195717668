"""The article in a web page."""

import warnings
from collections.abc import Iterator
from typing import Any

from keygist.errors import KeygistError
from keygist.io.files import MAX_NESTING
from keygist.io.formats.blocks import Block, block_fields

# trafilatura keeps these when a page's article is short.
_FURNITURE = (
    "//nav | //aside | //footer | //header[not(ancestor::article or ancestor::main)]"
    " | //*[@role='navigation' or @role='banner' or @role='contentinfo' or @hidden]"
    " | //pre[code] | //figcaption | //script | //style | //sup[a] | //button | //select"
)
_CONTAINERS = ("body", "main", "article", "section", "div", "td", "center", "pre")
_INLINE = frozenset(
    "a abbr b big cite code em font i img mark q s small span strong sub sup time u".split()
)
_LINK_SHARE = 0.6  # of a line's letters, above which it is a menu
_BLOCKS = ("head", "p", "item", "cell", "quote")  # of trafilatura's simplified tree


def html_fields(page: str, name: str) -> dict[str, Any]:
    import lxml.html

    with warnings.catch_warnings(action="ignore"):  # of proxies, for downloads that are never made
        from trafilatura import bare_extraction
        from trafilatura.settings import Extractor

    parser = lxml.html.HTMLParser(encoding="utf-8", remove_comments=True, huge_tree=True)
    tree: Any = lxml.html.document_fromstring(page.encode() + b"<p>", parser)
    if tree.xpath("/*" * (MAX_NESTING["html"] + 1)):
        raise KeygistError(f"{name}: nested deeper than the limit of {MAX_NESTING['html']} levels")
    title = " ".join((tree.xpath("string(//h1)") or tree.xpath("string(//title)")).split())
    for element in tree.xpath(_FURNITURE + " | (//h1)[1]"):
        element.drop_tree()
    for form in list(tree.iter("form")):  # some sites wrap the whole page in one
        form.tag = "div"
    for container in list(tree.iter(*_CONTAINERS)):
        _mark_paragraphs(container)
    for line in list(tree.iter("p", "li")):
        links = sum(_letters(link) for link in line.iter("a"))
        if links > _LINK_SHARE * _letters(line) and not line.text_content().strip().endswith(
            (".", "。")
        ):
            line.drop_tree()
    options = Extractor(comments=False, fast=True)
    # Below this size it falls back to all of the page's text, and a Chinese story is often shorter.
    options.min_extracted_size = 1
    article: Any = bare_extraction(tree, options=options)
    return block_fields(_blocks(article.body) if article else (), title)


def _mark_paragraphs(container: Any) -> None:
    """Wraps loose text in <p>, without which trafilatura may drop it."""
    container.tag = "div" if container.tag in ("pre", "center") else container.tag
    children, paragraph = [], container.makeelement("p")
    paragraph.text, container.text = container.text, None
    for child in list(container):
        if child.tag in _INLINE and next(child.iter("p", "br", *_CONTAINERS), None) is None:
            paragraph.append(child)
        else:
            children += [paragraph] if child.tag == "br" else [paragraph, child]
            paragraph = container.makeelement("p")
            paragraph.text, child.tail = child.tail, None
    container[:] = [each for each in [*children, paragraph] if each.tag != "p" or _letters(each)]


def _letters(element: Any) -> int:
    return sum(map(str.isalnum, element.text_content()))


def _blocks(element: Any) -> Iterator[Block]:
    run = [element.text or ""]
    for child in element:
        if child.tag == "lb" or next(child.iter(*_BLOCKS), None) is not None:
            yield Block(" ".join("".join(run).split()), element.tag == "head")
            yield from _blocks(child)
            run = []
        else:
            run += child.itertext()
        run.append(child.tail or "")
    yield Block(" ".join("".join(run).split()), element.tag == "head")
