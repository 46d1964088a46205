import csv
import random

import pytest
from web import MARKUP, browser, png, watched_page  # noqa: F401

from ugmmt.formats.tables import open_table, write_rows
from ugmmt.jobs.review import write_report
from ugmmt.records import Translation, Word

COLUMNS = ["text", "image", "translation", "ok", "reference"]


def record(source, confidence=None, translation=None, image=None, **fields):
    translation = f"{source} (de)" if translation is None else translation
    return Translation(source, image, translation, confidence=confidence, **fields)


THREE = [record("sure", 0.9), record("", translation=""), record("bad", 0.1), record("so-so", 0.5)]


@pytest.fixture
def page(browser):  # noqa: F811
    with watched_page(browser) as page:
        yield page


@pytest.fixture
def show(page, tmp_path):
    def show(records, title="captions.csv", language="en"):
        path = tmp_path / "report.html"
        rows = ((each, tmp_path / each.image if each.image else None) for each in records)
        write_report(path, rows, title=title, source=language, target="de")
        page.goto(path.as_uri())

    return show


def texts(page, selector=".source"):
    return page.locator(selector).all_text_contents()


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def download(page):
    with page.expect_download() as started:
        page.dispatch_event("#download", "click")
    return started.value.path()


def cells(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return [row[: len(COLUMNS)] for row in csv.reader(file)]


def test_errors_come_first_then_the_least_confident_and_filters_narrow(show, page):
    helped = [Word("helped", 0.5, 0.9, 1.0)]
    show(
        [
            record("reused"),
            *THREE,
            record("flagged", 0.6, review=True, reasons=["A number was lost."]),
            record("helped", 0.7, words=helped, image_gain=0.3),
            record("too long", translation="", error="The text is too long."),
        ]
    )
    assert texts(page) == ["too long", "bad", "so-so", "flagged", "helped", "sure", "reused"]
    assert texts(page, ".reason") == ["The text is too long.", "A number was lost."]
    assert texts(page, "#summary") == ["English → German · 7 lines · 2 need a check"]

    press(page, "r", "w", "r")  # A line without a translation cannot be right.
    page.select_option("#order", "input")
    for name, expected in {
        "review": ["flagged", "too long"],
        "error": ["too long"],
        "picture": ["helped"],
        "right": ["so-so"],
        "wrong": ["bad"],
        "corrected": [],
        "unchecked": ["reused", "sure", "flagged", "helped", "too long"],
    }.items():
        page.select_option("#filter", name)
        assert texts(page) == expected
    page.fill("#search", "NUMBER")
    assert texts(page) == ["flagged"]


def test_shades_differ_without_colour_and_the_pictures_effect_is_named(show, page, tmp_path):
    (tmp_path / "wide.png").write_bytes(png("red", (800, 400)))
    (tmp_path / "broken.png").write_bytes(b"not a picture")
    words = [Word("Ein", 0.5, 0.95, 0.1), Word("roter", 0.5, 0.6, 2), Word("Hut", 0.5, 0.3, -2)]
    show(
        [
            record("A hat", 0.4, "Ein roter\nHut", "wide.png", words=words, image_gain=0.1),
            record("broken", 0.5, image="broken.png"),
            record("missing", float("nan"), image="missing.png"),
        ]
    )
    assert texts(page, ".translation")[0] == "Ein roter\nHut"
    underlines = page.locator(".translation span").evaluate_all(
        "words => words.map(word => getComputedStyle(word).borderBottomStyle)"
    )
    assert underlines == ["none", "dotted", "solid"]
    assert texts(page, ".notes")[0] == "The picture supports “roter” and speaks against “Hut”"
    size = "async img => (await img.decode(), [img.naturalWidth, img.naturalHeight])"
    assert page.locator("img").evaluate(size) == [176, 88]
    assert texts(page, "div.picture") == ["Picture not available"] * 2


def test_uncalibrated_lines_are_ordered_by_probability_and_shaded_by_uncertainty(show, page):
    def line(name, log_probability, first):
        words = [Word(f"w{n}", 0.9 + n / 1000) for n in range(first, first + 5)]
        translation = " ".join(word.text for word in words)
        return record(name, None, translation, log_probability=log_probability, words=words)

    show([line("likely", -0.1, 0), line("unlikely", -2.0, 5)])
    assert texts(page) == ["unlikely", "likely"]
    assert texts(page, ".line .doubtful") == ["w9"]
    assert texts(page, ".line .unsure") == ["w7", "w8"]
    assert "confident" not in page.inner_text("#lines")


def test_text_that_looks_like_html_stays_text(show, page):
    words = [Word(word, 0.5, 0.1, 2.0) for word in MARKUP.split()]
    fields = {"words": words, "image_gain": 1.0, "reasons": [MARKUP]}
    title = f"{MARKUP}<!-- data -->"
    show([record(MARKUP, 0.5, MARKUP, "<i>\udcff.png", **fields)], title, language=MARKUP)
    press(page, "e")
    page.keyboard.insert_text("<i>x</i>")
    page.reload()
    for selector in (".source", ".translation", ".reason"):
        assert texts(page, selector) == [MARKUP]
    assert texts(page, ".correction") == [f"{MARKUP}<i>x</i>"]
    assert page.title() == f"Review: {title}"
    assert page.locator("img, b, i").count() == 0


def test_the_page_runs_no_script_but_its_own(browser, tmp_path):  # noqa: F811
    path = tmp_path / "report.html"
    write_report(path, [], title="empty", source=None, target=None)
    path.write_text(path.read_text("utf-8") + "<script>document.title = 'run'</script>", "utf-8")
    with browser.new_page() as page:
        page.goto(path.as_uri())
        assert page.title() == "Review: empty"
        assert texts(page, "#range") == ["No lines to show"]


def test_a_review_by_keyboard_survives_a_reload_and_downloads_in_input_order(show, page):
    show([*THREE, record("unseen", 0.95, image="photos/a.jpg")])
    press(page, "e", "ControlOrMeta+a")
    page.keyboard.type("wer")  # Each of these letters is also a command.
    press(page, "Enter", "w", "r", "r", "u")
    page.reload()
    assert texts(page, "#checked") == ["3 of 4 checked"]
    assert texts(page, "[aria-pressed=true]") == ["✗ Wrong", "✗ Wrong", "✓ Right"]
    assert cells(download(page)) == [
        COLUMNS,
        ["sure", "", "sure (de)", "yes", ""],
        ["", "", "", "", ""],
        ["bad", "", "bad (de)", "no", "wer"],
        ["so-so", "", "so-so (de)", "no", ""],
        ["unseen", "photos/a.jpg", "unseen (de)", "", ""],
    ]


def test_slips_lose_no_correction(show, page):
    show([record("a", 0.5)])

    def verdict():
        return cells(download(page))[1][3:]

    press(page, "e", "Enter")
    assert verdict() == ["", ""]
    page.click("[name=edit]")
    press(page, "!", "Enter", "e", "?", "Escape")
    assert verdict() == ["no", "a (de)!"]
    page.click("[name=right]")
    assert verdict() == ["yes", ""]
    press(page, "w")
    page.once("dialog", lambda dialog: dialog.dismiss())
    page.click("#clear")
    assert verdict() == ["no", "a (de)!"]
    page.once("dialog", lambda dialog: dialog.accept())
    page.click("#clear")
    page.reload()
    assert verdict() == ["", ""]


def test_marks_are_shared_by_tabs_but_never_land_on_other_lines(show, page):
    show(THREE)
    other = page.context.new_page()
    other.goto(page.url)
    press(other, "j", "w")
    page.locator("#line-3[data-ok=no]").wait_for()
    press(page, "r")
    show([record("new", 0.1), *THREE])
    assert texts(page, "#checked") == ["0 of 4 checked"]
    show(THREE)
    assert texts(page, "#checked") == ["2 of 3 checked"]


def test_a_browser_that_cannot_store_marks_says_so_and_still_downloads_them(show, page):
    page.add_init_script("Storage.prototype.setItem = () => { throw new Error('full'); }")
    show(THREE)
    assert not page.is_visible("#unsaved")
    press(page, "r")
    assert page.is_visible("#unsaved")
    assert cells(download(page))[3][3] == "yes"


def test_one_page_is_drawn_at_a_time_and_the_keys_cross_pages(show, page):
    show([record(f"line {n}", 1 - n / 1201) for n in range(1201)])
    assert texts(page) == [f"line {n}" for n in range(1200, 1150, -1)]
    page.click("#next")
    press(page, "ArrowUp")
    assert texts(page, ".current .source") == ["line 1151"]
    press(page, "r")
    assert texts(page, "#range") == ["51–100 of 1,201"]
    rows = cells(download(page))[1:]
    assert [row[0] for row in rows] == [f"line {n}" for n in range(1201)]
    assert [row[0] for row in rows if row[3]] == ["line 1151"]


def test_the_download_is_guarded_like_any_table_and_reads_back_unchanged(show, page, tmp_path):
    rng = random.Random(0)
    pieces = [*"=+-@'\",;%.1e٣aä😀 \t\n\r\x1c\x85\xa0\u2028\ufeff", "\r\n", "''"]
    sources = ["=SUM(A1)", "-5", "'=x", "- item", "@home"]
    sources += ["".join(rng.choices(pieces, k=rng.randrange(6))) for _ in range(2000)]
    rows = [[text, "", text[::-1], "", ""] for text in sources]
    show([record(text, None, translation) for text, _, translation, _, _ in rows])
    downloaded = tmp_path / "downloaded.csv"
    downloaded.write_bytes(download(page).read_bytes())
    write_rows(tmp_path / "written.csv", COLUMNS, rows)

    assert cells(downloaded)[1][0] == "'=SUM(A1)"
    assert cells(downloaded) == cells(tmp_path / "written.csv")
    with open_table(downloaded, required=["text"]) as table:
        assert [row[: len(COLUMNS)] for row in table] == rows
