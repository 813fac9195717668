"""A Word document, as it reads with its tracked changes accepted."""

from typing import IO, Any

from keygist.io.formats.blocks import Block, block_fields

_PARAGRAPHS = ".//w:p[not(ancestor::w:txbxContent)]"  # a text box is stored twice, beside the flow
_SHOWN = "not(ancestor::w:del or ancestor::w:moveFrom or ancestor::w:txbxContent or w:rPr/w:vanish)"


def docx_fields(file: IO[bytes]) -> dict[str, Any]:
    import docx

    document: Any = docx.Document(file)
    styles = {style.style_id: (style.name or "").lower() for style in document.styles}
    levelled = document.styles.element.xpath("w:style[w:pPr/w:outlineLvl[@w:val<9]]/@w:styleId")
    blocks, title = [], ""
    for paragraph in document.element.body.xpath(_PARAGRAPHS):
        text = "".join(run.text for run in paragraph.xpath(f".//w:r[{_SHOWN}]"))
        style = styles.get(paragraph.style, "")
        if style == "title" and not title:
            title = text
        elif not style.startswith(("toc", "caption")):
            outlined = paragraph.style in levelled or paragraph.xpath(
                "w:pPr/w:outlineLvl[@w:val<9]"
            )
            blocks.append(Block(text, bool(outlined) or style.startswith("heading")))
    return block_fields(blocks, title)
