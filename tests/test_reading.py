"""Files as people save them."""

import bz2
import codecs
import csv
import gzip
import io
import json
import lzma
import sys
import zipfile

import docx
import openpyxl
import pyarrow
import pyarrow.parquet
import pytest
from conftest import CHINESE, ENGLISH
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from reportlab.lib.styles import getSampleStyleSheet
from reportlab.lib.utils import ImageReader
from reportlab.pdfbase import cidfonts, pdfmetrics
from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import PageBreak, Paragraph, SimpleDocTemplate

import keygist
from keygist import KeygistError
from keygist.io import files as file_module
from keygist.io.formats.tables import csv_rows
from keygist.io.reader import Reader
from keygist.io.rows import Wanted

TRADITIONAL = "颱風過後，高雄市政府今天宣布，受損的橋樑已經全部修復，明天恢復通車。"
TEXTS = [CHINESE, 'She said "no", twice; then\nleft.', "007"]


def read(path, content=None, **options):
    if content is not None:
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return list(keygist.read(path, **options))


def texts(path, content=None, **options):
    return [(row["id"], row["text"]) for row in read(path, content, **options)]


def as_csv(rows, **dialect):
    out = io.StringIO()
    csv.writer(out, **dialect).writerows(rows)
    return out.getvalue()


def as_xlsx(*sheets):
    book, out = openpyxl.Workbook(write_only=True), io.BytesIO()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    book.save(out)
    return out.getvalue()


def as_parquet(rows):
    out = io.BytesIO()
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(rows), out)
    return out.getvalue()


def as_pdf(draw, **options):
    out = io.BytesIO()
    canvas = Canvas(out, **options)
    draw(canvas)
    canvas.save()
    return out.getvalue()


def zipped(name, content):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(name, content)
    return out.getvalue()


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        *((CHINESE, name) for name in ("utf-8", "utf-8-sig", "gb18030", "utf-16")),
        (TRADITIONAL, "big5"),
        (TRADITIONAL, "gb18030"),
        ("The café’s owner said “yes” to the naïve plan, and the town agreed.", "cp1252"),
        ("桥修好了。", "utf-8"),
        ("It’s ½ ©®™ \x1b[0m ☃☃☃", "utf-8"),
    ],
)
def test_encodings_give_the_same_text(tmp_path, text, encoding):
    assert read(tmp_path / "a.txt", text.encode(encoding))[0]["text"] == text
    table = as_csv([["id", "text"], [1, text]]).encode(encoding)
    assert texts(tmp_path / "a.csv", table) == [("1", text)]


@pytest.mark.parametrize("encoding", ["utf-8", "gb18030", "utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("sample", [500, 502, 504])
def test_rows_past_the_sample_that_settles_the_encoding(tmp_path, monkeypatch, encoding, sample):
    monkeypatch.setattr(file_module, "_SAMPLE_BYTES", sample)
    line = json.dumps({" Text": CHINESE}, ensure_ascii=False) + "\r\n\r\n"
    mark = {"utf-16-le": codecs.BOM_LE, "utf-16-be": codecs.BOM_BE}.get(encoding, b"")
    rows = read(tmp_path / "A.JSONL.gz", gzip.compress(mark + (line * 9).encode(encoding)))
    assert [row["text"] for row in rows] == [CHINESE] * 9


TABLE = [["n", "text"], *enumerate(TEXTS)]
UNTIDY = [["Text"], [], ["N", " TEXT ", ""], TABLE[1], ["", ""], *TABLE[2:], []]
OBJECTS = [{"text": text} for text in TEXTS]
SAME_ROWS = {
    "plain.csv": as_csv(TABLE),
    "untidy.CSV": as_csv(UNTIDY),
    "semicolons.csv": "sep=;\n" + as_csv(TABLE, delimiter=";"),
    "quoted.csv": as_csv(TABLE, quoting=csv.QUOTE_ALL, lineterminator="\r"),
    "one-column.csv": as_csv([["text"], *([text] for text in TEXTS)], delimiter=";"),
    "excel.tsv": as_csv(UNTIDY, delimiter="\t").encode("utf-16"),
    "a.csv.bz2": bz2.compress(as_csv(TABLE).encode("gb18030")),
    "a.xlsx": as_xlsx(UNTIDY),
    "sheets.xlsx.gz": gzip.compress(as_xlsx([["Notes"]], TABLE[:2], [TABLE[0], *TABLE[2:]])),
    "a.parquet": as_parquet(OBJECTS),
    "a.parquet.xz": lzma.compress(as_parquet(OBJECTS)),
    "array.json": json.dumps(OBJECTS, indent=2).encode("utf-16"),
    "array.jsonl": json.dumps(OBJECTS, indent=2),
    "strings.json": json.dumps(TEXTS),
    "wrapped.json": json.dumps({"count": 3, "data": OBJECTS}),
    "lines.json": "\n".join(map(json.dumps, OBJECTS)),
}


@pytest.mark.parametrize("name", SAME_ROWS)
def test_every_kind_of_table_gives_the_same_rows(tmp_path, name):
    assert texts(tmp_path / name, SAME_ROWS[name]) == list(enumerate(TEXTS, 1))


@given(
    st.lists(st.text(st.sampled_from('ab桥 ,;\t"\n|='), min_size=1).filter(str.strip), max_size=5),
    st.sampled_from(",;\t|"),
)
def test_any_text_survives_csv(cells, delimiter):
    table = as_csv([["n", "text"], *enumerate(cells)], delimiter=delimiter)
    rows = csv_rows(io.StringIO(table, newline=""), "a", Wanted(frozenset(["text"])))
    assert [row.fields["text"] for row in rows] == cells


def test_a_stray_quote_or_comma_spoils_only_its_row(tmp_path):
    (tmp_path / "a.csv").write_text('id,text\n1,"open\n2,fine\n3,one, two\n4,"good, too"\n')
    rows = list(Reader().rows(tmp_path / "a.csv"))
    assert [row.error is None for row in rows] == [False, True, False, True]
    assert rows[0].place.endswith("a.csv, row 2") and "quote" in rows[0].error
    unquoted = 'id\ttext\n1\t"No," she said\n2\t"open\n3\tend\n'
    assert texts(tmp_path / "a.tsv", unquoted) == [
        ("1", '"No," she said'),
        ("2", '"open'),
        ("3", "end"),
    ]


def test_named_columns_and_lists_in_cells(tmp_path):
    table = [
        ["正文", "Title", "require", "avoid"],
        ["a", "b", "x; y", "['z, 1']"],
        ["c", "d", "", ""],
    ]
    first, second = read(
        tmp_path / "a.csv", as_csv(table), text_field="正文", summary_field="title"
    )
    assert (first["text"], first["summary"], "title" in first) == ("a", "b", False)
    assert (first["require"], first["avoid"], second["require"]) == (["x", "y"], ["z, 1"], [])


def test_lcsts_and_parallel_files(tmp_path):
    record = "<doc id={}>\n <human_label>4</human_label>\n <summary>\n  桥<通>了\n </summary>\n"
    record += " <short_text>\n  桥&路修好了\n </short_text>\n</doc>\n"
    rows = read(tmp_path / "PART.txt", record.format(0) + record.format(7))
    assert rows[1] == {"id": 7, "score": 4, "summary": "桥<通>了", "text": "桥&路修好了"}
    for name, content in {"a.src": "one\r\ntwo\r\n", "a.tgt": "1\n2", "b.tgt": "1\n"}.items():
        (tmp_path / name).write_text(content)
    pairs = Reader().labelled([tmp_path / "a.src", tmp_path / "a.tgt"])
    assert [(row.fields["text"], row.fields["summary"]) for row in pairs] == [
        ("one", "1"),
        ("two", "2"),
    ]
    with pytest.raises(KeygistError, match="one file of rows"):
        list(Reader().labelled(["a.jsonl", "b.jsonl"]))
    with pytest.raises(KeygistError, match=r"b\.tgt ends before .*a\.src, line 2"):
        list(Reader().labelled([tmp_path / "a.src", tmp_path / "b.tgt"]))


def test_folders_are_read_in_order_and_pair_by_name(tmp_path):
    for name in ("in/b.md", "in/a.txt", "in/z/c.txt", "in/.x.txt", "in/p.png", "in/~$d.docx"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(name)
    assert [row["text"] for row in read(tmp_path / "in")] == ["in/a.txt", "in/b.md", "in/z/c.txt"]
    (tmp_path / "ref").mkdir()
    for name in ("a.txt", "b.txt", "d.txt"):
        (tmp_path / "ref" / name).write_text(name)
    pairs = Reader().labelled([tmp_path / "in", tmp_path / "ref"])
    assert [next(pairs).fields["summary"] for _ in "ab"] == ["a.txt", "b.txt"]
    with pytest.raises(KeygistError, match="same name"):
        next(pairs)


@pytest.mark.parametrize("body", [ENGLISH, CHINESE, "桥修好了。"])
@pytest.mark.parametrize("wrapper", ["article", "div"])
def test_html_gives_the_article_alone(tmp_path, body, wrapper):
    page = f"""<!DOCTYPE html><html><head><title>Site</title><script>var x = 1</script></head><body>
    <nav><a href=/>Home</a> <a href=/s>Sport</a></nav>
    <div class=menu><ul><li><a href=/a>Shop</a><li><a href=/b>Jobs</a></ul></div>
    <{wrapper}><h1>News &amp; views</h1><p>{body[:2]}<b>{body[2:4]}</b>{body[4:]}</p></{wrapper}>
    <aside>Most read today.</aside><footer>Contact us.</footer></body></html>"""
    [row] = read(tmp_path / "a.html", page.encode("gb18030" if body == CHINESE else "utf-8"))
    assert (row["title"], row["text"]) == ("News & views", " ".join(body.split()))


def test_html_and_docx_headings_become_sections(tmp_path):
    sections = [{"heading": "Plan", "text": ENGLISH}, {"heading": "Cost", "text": "It is dear."}]
    document, page = docx.Document(), "<h1>Ferries</h1>"
    document.add_heading("Ferries", 0)
    for section in sections:
        document.add_heading(section["heading"], 1)
        document.add_paragraph(section["text"])
        page += "<h2>{heading}</h2><p>{text}</p>".format(**section)
    document.save(tmp_path / "a.docx")
    for [row] in (
        read(tmp_path / "a.docx"),
        read(tmp_path / "a.htm", f"<article>{page}</article>"),
    ):
        assert (row["title"], row["sections"]) == ("Ferries", sections)


def test_docx_reads_tables_and_accepts_tracked_changes(tmp_path):
    document = docx.Document()
    paragraph = document.add_paragraph("Tolls ")
    for tag, word in (("del", "rise."), ("ins", "fall.")):
        change = docx.oxml.OxmlElement(f"w:{tag}")
        change.append(paragraph.add_run(word)._r)
        paragraph._p.append(change)
    document.add_table(1, 1).cell(0, 0).text = "In a cell."
    document.save(tmp_path / "a.docx")
    assert read(tmp_path / "a.docx")[0]["text"] == "Tolls fall.\n\nIn a cell."


@pytest.mark.parametrize(("text", "font"), [(ENGLISH, "Helvetica"), (CHINESE, "STSong-Light")])
def test_pdf_lines_are_joined_and_running_heads_dropped(tmp_path, text, font):
    pdfmetrics.registerFont(cidfonts.UnicodeCIDFont("STSong-Light"))
    style = getSampleStyleSheet()["Normal"].clone(
        "own", fontName=font, wordWrap=None if text.isascii() else "CJK"
    )

    def margins(canvas, document):
        canvas.drawString(70, 800, "Harbour Gazette")
        canvas.drawString(300, 30, f"Page {document.page}")

    story = [Paragraph(text, style), PageBreak(), Paragraph(text, style)]
    SimpleDocTemplate(str(tmp_path / "a.pdf")).build(story, margins, margins)
    [row] = read(tmp_path / "a.pdf")
    assert row["text"].split() == text.split() * 2 or "".join(row["text"].split("\n")) == text * 2


PICTURE = ImageReader(Image.new("L", (8, 8)))
UNREADABLE = [
    ("a.txt", b"\x89PNG\0\0\0\r", "binary"),
    ("a.txt", b"", "empty"),
    ("a.md", b"\xef\xbb\xbf \r\n", "empty"),
    ("a.csv", b"id,text\n", "empty"),
    ("a.xlsx", as_xlsx([]), "empty"),
    ("a.html", b"<html><script>x</script></html>", "empty"),
    ("a.jsonl.xz", b"not compressed at all", "a.jsonl.xz"),
    ("a.csv", b"id,body\n1,hello\n", "no `text` column .*id, body.*--text-field"),
    ("a.csv", b"text,Text\na,b\n", "two columns"),
    ("a.json", b'[{"text": "a"}, {oops}]', "row 2: not JSON"),
    ("a.json", b"[" * 5000, "nested deeper"),
    ("a.json", b'{"text": "a", "b":' * 150 + b"1" + b"}" * 150, "nested deeper"),
    ("a.jsonl", b'{"a":' * 500_000, "nested deeper"),
    ("a.html", b"<div>" * 5000 + b"Deep.", "nested deeper"),
    ("a.doc", b"x", "save it as DOCX"),
    ("a.docx", b"\xd0\xcf\x11\xe0" + bytes(600), "encrypted"),
    ("a.docx", zipped("a", "b"), "damaged"),
    ("a.parquet", b"PAR1 and no more", "damaged"),
    ("a.pdf", b"%PDF-1.4 and no more", "damaged"),
    ("a.pdf", as_pdf(lambda c: c.drawString(9, 9, "Hidden."), encrypt="secret"), "encrypted"),
    ("a.pdf", as_pdf(lambda c: c.drawImage(PICTURE, 0, 0)), "scanned"),
]


@pytest.mark.parametrize(("name", "content", "message"), UNREADABLE, ids=range(len(UNREADABLE)))
def test_unreadable_files_are_explained(tmp_path, name, content, message):
    with pytest.raises(KeygistError, match=message) as caught:
        read(tmp_path / name, content)
    assert name in str(caught.value)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt.gz", gzip.compress(b"x" * 2000)),
        ("a.jsonl", b"x" * 2000),
        ("a.jsonl", b"\n" * 5000),
        ("a.json", b'["' + b"x" * 2000 + b'"]'),
        ("a.docx", zipped("word/document.xml", bytes(2 << 20))),
        ("a.pdf.gz", gzip.compress(bytes(2 << 20))),
    ],
    ids=range(6),
)
def test_limits_hold_after_decompression(tmp_path, monkeypatch, name, content):
    monkeypatch.setattr(file_module, "MAX_DOCUMENT_CHARS", 1500)
    monkeypatch.setattr(file_module, "MAX_BYTES", dict.fromkeys(file_module.MAX_BYTES, 1 << 20))
    with pytest.raises(KeygistError, match="over the limit"):
        read(tmp_path / name, content)


def test_parquet_names_its_extra(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    with pytest.raises(KeygistError, match=r"\[parquet\]"):
        read(tmp_path / "a.parquet", SAME_ROWS["a.parquet"])


@pytest.mark.parametrize("name", ["a.csv", "a.jsonl", "a.json"])
def test_rows_are_read_as_they_are_needed(tmp_path, name):
    row = json.dumps({"text": "x" * 999})
    body = {"a.csv": "text\n" + ("x" * 999 + "\n") * 5000, "a.json": f"[{','.join([row] * 5000)}]"}
    (tmp_path / name).write_text(body.get(name, (row + "\n") * 5000))
    opened = []
    rows = Reader(opened=opened.append).rows(tmp_path / name)
    next(rows)
    assert opened[0].tell() < 2_000_000
    assert sum(1 for _ in rows) == 4999
