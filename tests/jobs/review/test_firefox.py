from firefox import firefox
from reviewing import cells, record, write_page
from web import png, wait_until

LINES = 3000


def test_a_round_of_marking_and_downloading_among_thousands_of_thumbnails(tmp_path):
    with firefox(tmp_path) as browser:
        for n in range(LINES):
            (tmp_path / f"{n}.png").write_bytes(png("red", (n % 60 + 1, n // 60 + 1)))
        records = [
            record(f"line {n}", 1 - n / LINES, image=f"{n}.png", alternatives=["anders"])
            for n in range(LINES)
        ]
        browser.send("Navigate", url=write_page(tmp_path / "report.html", records))
        sizes = (
            "[...document.querySelectorAll('.line img')]"
            ".map(img => [img.naturalWidth, img.naturalHeight])"
        )
        wait_until(lambda: browser.evaluate(sizes) == [[60 - n, 50] for n in range(50)])

        browser.type("rwe!")
        browser.click("#title")
        browser.type("wr\n1rz")
        browser.send("Refresh")
        browser.click("#download")
        downloaded = tmp_path / "captions-reviewed.csv"
        wait_until(lambda: downloaded.exists() and downloaded.stat().st_size)

    rows = cells(downloaded, "text", "ok", "reference")
    assert len(rows) == LINES
    assert [row for row in rows if row[1]] == [
        ["line 2996", "no", "anders"],
        ["line 2997", "no", "line 2997 (de)!wr"],
        ["line 2998", "no", ""],
        ["line 2999", "yes", ""],
    ]
