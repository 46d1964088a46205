"""Weeks of edits, reordering, translating, reviewing and reuse, in any order.

Every correction is a token of its own, so it can be followed through every file.
"""

import os
import tempfile
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path

import pytest
import shouting
import weekly
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    precondition,
    rule,
    run_state_machine_as_test,
)

from ugmmt import translate_file

TEXTS = st.sampled_from(["A bat.", "A cap."])
IMAGES = st.sampled_from(["", "", "a.jpg", "b.jpg", "https://shop.invalid/c.jpg"])
PLACES = st.integers(0, 50)


@dataclass(frozen=True)
class Product:
    name: str
    title: str
    body: str
    image: str
    price: int = 1


class Weeks(RuleBasedStateMachine):
    """With a key, a correction stays on its row. Without one it does, or the row is flagged."""

    def __init__(self, first_column, columns, targets):
        super().__init__()
        self.header = [first_column, "title", "body", "image", "price"]
        self.keyed, self.columns, self.targets = first_column == "sku", columns, targets
        self.patch, self.folder = pytest.MonkeyPatch(), tempfile.TemporaryDirectory()
        self.patch.chdir(self.folder.name)
        self.patch.setattr(os, "fsync", lambda _: None)
        shouting.install(self.patch.setattr)
        self.lines = weekly.watch_pages(self.patch.setattr)
        self.numbers, self.products, self.reviews = count(), [], []
        self.published = []
        self.owner = {}
        """Each correction's product, column, target and text."""
        self.standing = {}
        """The correction that each of those should have now."""
        self.by_hand, self.busy = set(), set()

    def teardown(self):
        self.patch.undo()
        self.folder.cleanup()

    @initialize(rows=st.lists(st.tuples(TEXTS, TEXTS, IMAGES), min_size=2, max_size=5))
    def open_the_shop(self, rows):
        Path("a.jpg").write_text("first")
        for row in rows:
            self.add(0, *row)
        self.publish()

    @rule(place=PLACES, title=TEXTS, body=TEXTS, image=IMAGES)
    def add(self, place, title, body, image):
        self.products.insert(place % 6, Product(f"p{next(self.numbers)}", title, body, image))

    @precondition(lambda self: len(self.products) > 1)
    @rule(place=PLACES)
    def remove(self, place):
        del self.products[place % len(self.products)]

    @rule(random=st.randoms(use_true_random=True))
    def reorder(self, random):
        random.shuffle(self.products)

    @rule(
        place=PLACES,
        change=st.one_of(
            st.tuples(st.just("title"), TEXTS),
            st.tuples(st.just("image"), IMAGES),
            st.tuples(st.just("price"), PLACES),
        ),
    )
    def edit(self, place, change):
        place %= len(self.products)
        self.products[place] = replace(self.products[place], **dict([change]))

    @rule(name=st.sampled_from(["a.jpg", "b.jpg"]), is_there=st.booleans())
    def change_a_photo(self, name, is_there):
        Path(name).write_text(str(next(self.numbers)))
        if not is_there:
            Path(name).unlink()

    @rule(
        marks=st.dictionaries(PLACES, st.sampled_from([None, None, True]), min_size=1, max_size=4)
    )
    def review_the_page(self, marks):
        free = {place % len(self.lines): mark for place, mark in marks.items()}
        free = {place: mark for place, mark in free.items() if place not in self.busy}
        made = {place: mark or self._correct(place) for place, mark in free.items()}
        self.busy |= set(made)
        self.reviews.append(f"review-{next(self.numbers)}.csv")
        weekly.download(self.reviews[-1], self.lines, made)

    @rule(place=PLACES)
    def edit_the_output_by_hand(self, place):
        if (place := place % len(self.lines)) not in self.busy:
            line = self.lines[place]
            is_wide = len(self.lines) > len(self.published)
            name = f"{line.column}_{line.target}" if is_wide else "translation"
            weekly.set_cell("out.csv", line.row - 1, name, token := self._correct(place))
            self.by_hand.add(token)
            self.busy.add(place)

    @rule()
    def publish(self):
        weekly.write_csv("in.csv", self.header, (vars(each).values() for each in self.products))
        reused = ["out.csv", *self.reviews] if self.published else []
        translate_file(
            *("in.csv", "out.csv"),
            **{"model": "any", "text_column": self.columns, "target": self.targets},
            **{"reuse": reused, "review": "page.html"},
        )
        before, self.published = self.published, list(self.products)
        self.reviews, self.busy = [], set()
        self._check({each.name: each for each in before})

    def _check(self, before):
        standing, owners = {}, dict(self.owner)
        for place, line in enumerate(self.lines):
            record, where = line.record, self._where(place)
            if owner := owners.get(record.translation):
                assert line.status == "corrected" and owner[1:] == where[1:]
                if owner != where:
                    assert not self.keyed
                    assert record.review or not self._looks_the_same(before[owner[0]], owner[1])
                assert record.translation not in standing.values()
                standing[where], self.owner[record.translation] = record.translation, where
            is_unchanged = self.published[line.row - 1] == before.get(where[0])
            if where in self.standing and (self.keyed or is_unchanged):
                assert record.translation == self.standing[where]
        self.standing = standing
        # The reviewer keeps the page's CSV, but an edit by hand was only ever in the output.
        kept = "".join(path.read_text("utf-8") for path in Path().glob("out*.csv"))
        assert all(token in kept for token in self.by_hand)

    def _looks_the_same(self, old, column):
        """Without a key, a row that takes the text and picture of one that is gone is that row."""
        look = old.name, getattr(old, column), old.image
        return look in {(each.name, getattr(each, column), each.image) for each in self.published}

    def _where(self, place):
        line = self.lines[place]
        return self.published[line.row - 1].name, line.column, line.target, line.record.source

    def _correct(self, place):
        token, where = f"<fix {next(self.numbers)}>", self._where(place)
        self.by_hand -= {self.lines[place].record.translation}
        self.owner[token], self.standing[where] = where, token
        return token


@pytest.mark.parametrize("first_column", ["sku", "supplier"])
@pytest.mark.parametrize(
    ("columns", "targets"),
    [(["title"], ["de"]), (["title", "body"], ["de", "fr"])],
    ids=["one", "wide"],
)
def test_no_correction_is_lost_or_reaches_another_row(first_column, columns, targets):
    run_state_machine_as_test(
        lambda: Weeks(first_column, columns, targets),
        settings=settings(max_examples=25, stateful_step_count=30),
    )
