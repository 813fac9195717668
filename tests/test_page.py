"""The page, in headless Chromium, against a real service."""

import shutil

import docx
import pytest
from conftest import CHINESE, ENGLISH
from playwright.sync_api import expect, sync_playwright
from reportlab.pdfgen.canvas import Canvas
from serving import serving

import keygist

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
OFFLINE = [
    "--disable-background-networking",
    "--disable-component-update",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]
MARKUP = '<img src=x onerror="window.ran=1">'
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="needs chromium on the PATH")
expect.set_options(timeout=20_000)


@pytest.fixture(scope="module")
def service():
    with serving("--workers=1", "--max-file=1") as running:
        yield running


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=OFFLINE)


@pytest.fixture
def visit(browser, service):
    """Whatever a test does, the page has no script error and asks nothing of another site."""
    faults = []

    def open_page(url=service.url, **settings):
        page = browser.new_page(**settings)
        page.on("pageerror", lambda error: faults.append(error))
        page.on("request", lambda sent: sent.url.startswith(url) or faults.append(sent.url))
        page.goto(url)
        return page

    yield open_page
    for context in browser.contexts:
        context.close()
    assert faults == []


def paste(page, text):
    page.fill("#text", text)
    page.click("#run")
    expect(page.locator("#headline")).to_have_text(str(keygist.headline(text)))


def drop(page, name, content):
    script = """([name, bytes]) => {
        const dataTransfer = new DataTransfer();
        dataTransfer.items.add(new File([Uint8Array.from(bytes)], name));
        document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
    }"""
    page.evaluate(script, [name, list(content)])


def lit(page):
    return "".join(page.locator("mark.lit").all_text_contents())


def test_each_piece_lights_its_place_counted_in_code_points(visit):
    page, text = visit(), f"🙂𠮷🙂\r\n\r\n{CHINESE.replace('跨海', '𠮷跨海')}\r\n"
    drop(page, "a.txt", text.encode())
    for job in ("headline", "summarize"):
        result = getattr(keygist, job)(text)
        expect(page.locator(f"#{job}")).to_have_text(result.output)
        assert result.spans
        for piece, span in zip(page.locator(f"#{job} .piece").all(), result.spans, strict=True):
            piece.hover(position={"x": 3, "y": 9}) if job == "headline" else piece.focus()
            assert piece.text_content() == result.output[span.start : span.end]
            assert lit(page) == text[span.source_start : span.source_end].replace("\r\n", "\n")
    page.locator("#keywords button").first.hover()
    assert lit(page) == keygist.keywords(text).output[0].text
    page.hover("h1")
    assert lit(page) == ""


@pytest.mark.parametrize("kind", ["focus", "require", "avoid"])
def test_a_keyword_steers_the_result_until_it_is_removed(visit, kind):
    page, plain = visit(), str(keygist.headline(ENGLISH))
    paste(page, ENGLISH)
    phrase = next(
        keyword.text
        for keyword in keygist.keywords(ENGLISH).output
        if str(keygist.headline(ENGLISH, **{kind: keyword.text})) != plain
    )
    page.locator("#keywords").get_by_text(phrase, exact=True).click()
    page.click(f"#{kind}")
    for job in ("headline", "summarize"):
        steered = getattr(keygist, job)(ENGLISH, **{kind: phrase})
        expect(page.locator(f"#{job}")).to_have_text(str(steered))
    page.click("#guidance button")
    expect(page.locator("#headline")).to_have_text(plain)


def test_the_keyboard_alone_on_a_phone_in_chinese(visit):
    page = visit(locale="zh-CN", viewport={"width": 320, "height": 600})
    text = CHINESE + "\n\n" * 20 + "x" * 90

    def tab_to(selector):
        for _ in range(40):
            page.keyboard.press("Tab")
            if page.locator(f"{selector}:focus").count():
                return page.locator(":focus").text_content()
        raise AssertionError(selector)

    tab_to("#text")
    page.keyboard.insert_text(text)
    assert tab_to("#run") == "生成"
    page.keyboard.press("Enter")
    expect(page.locator("#headline")).to_have_text(str(keygist.headline(text)))
    assert tab_to("#headline .piece") == lit(page)
    phrase = tab_to("#keywords button")
    expect(page.locator("mark.lit").first).to_be_in_viewport()
    page.keyboard.press("Enter")
    tab_to("#avoid")
    page.keyboard.press("Space")
    expect(page.locator("#headline")).to_have_text(str(keygist.headline(text, avoid=phrase)))
    assert page.evaluate("document.documentElement.scrollWidth") == 320
    page.click("#language")
    expect(page.locator("#guidance")).to_have_text(f"Avoid: {phrase} ×")


def test_markup_in_a_document_a_file_name_or_a_keyword_stays_text(visit):
    page = visit(bypass_csp=True)  # the page must not lean on its policy
    text = f"The ferry {MARKUP} left. </textarea><script>window.ran=1</script> It was late."
    drop(page, f"{MARKUP}.txt", text.encode())
    expect(page.locator("#summarize")).to_have_text(str(keygist.summarize(text)))
    assert page.text_content("#mirror") == text
    assert page.text_content("#file-name") == f"{MARKUP}.txt"
    page.fill("#phrase", f"{MARKUP} tram")
    page.click("#require")
    expect(page.locator("#guidance")).to_contain_text(MARKUP)
    expect(page.locator("#summarize-note")).to_contain_text(f"Left out: {MARKUP} tram")
    assert page.locator("body img, body script").count() == 0
    drop(page, f"{MARKUP}.pdf", b"no")
    expect(page.locator("#problem")).to_contain_text(f"{MARKUP}.pdf: ")
    assert page.input_value("#text") == text
    assert page.locator("body img, body script").count() == 0
    assert page.evaluate("window.ran") is None


def test_files_as_people_save_them_give_what_the_readers_give(visit, tmp_path):
    for encoding in ("utf-8-sig", "gb18030", "utf-16"):
        (tmp_path / f"{encoding}.txt").write_bytes(f"{CHINESE}\r\n".encode(encoding))
    document = docx.Document()
    for heading, text in (("Ferries", ENGLISH), ("Tolls", "Tolls stay flat.")):
        document.add_heading(heading)
        document.add_paragraph(text)
    document.save(tmp_path / "a.docx")
    canvas = Canvas(str(tmp_path / "a.pdf"))
    canvas.drawString(50, 700, "The old harbour bridge reopened on Monday. Tolls stay flat.")
    canvas.save()
    (tmp_path / "z.csv").write_text(f"text\nTea is hot.\n{CHINESE}\n", "gb18030")
    page = visit()
    for path in sorted(tmp_path.iterdir()):
        page.fill("#text", "?")
        page.set_input_files("#file", path)
        result = keygist.summarize(next(keygist.read(path)))
        expect(page.locator("#summarize")).to_have_text(str(result))
        (piece := page.locator("#summarize .piece").last).focus()
        assert lit(page) == piece.text_content()
    page.select_option("#rows", index=1)
    expect(page.locator("#headline")).to_have_text(str(keygist.headline(CHINESE)))
    page.set_input_files("#file", {"name": "b.txt", "mimeType": "", "buffer": b"a" * 1_100_000})
    expect(page.locator("#problem")).to_have_text("b.txt: That is over this service's size limit.")


def test_the_page_asks_for_the_key_when_there_is_one(visit):
    with serving("--workers=1", key="sesame") as service:
        page = visit(service.url)
        page.click("#example")
        page.fill("#key", "sesame")
        page.keyboard.press("Enter")
        expected = keygist.headline(page.input_value("#text"))
        expect(page.locator("#headline")).to_have_text(str(expected))


def test_the_api_page_lists_the_routes_with_no_outside_asset(visit):
    page = visit()
    page.click("text=API")
    expect(page.get_by_role("heading", name="POST /v1/translate")).to_be_visible()
    expect(page.get_by_role("row", name="glossary object")).to_be_visible()
