// Marks of format 1, `ugmmt-review-1:IDENTITY:ROW`. They stay, so that their own page still works.

const wordingOf = (line) => line.address.split(":", 2).join(":");

/** Return the keys that were found. */
function migrateReleasedMarks(storage) {
  const keys = Object.keys(storage).filter((key) => key.startsWith("ugmmt-review-1:"));
  if (!keys.length) return [];
  const pages = new Map(Object.entries(JSON.parse(byId("replaced").textContent)));
  pages.set(byId("released-identity").textContent, lines.map(wordingOf));
  const here = Map.groupBy(lines, wordingOf);
  const found = [];
  for (const [identity, wordings] of pages) {
    for (const [wording, rows] of Map.groupBy(wordings.keys(), (row) => wordings[row])) {
      // If twins have come or gone, nothing says which of them a mark was for.
      const twins = here.get(wording)?.length === rows.length ? here.get(wording) : [];
      rows.forEach((row, turn) => {
        const key = `ugmmt-review-1:${identity}:${row}`;
        const mark = parseMark(storage.getItem(key));
        if (!mark) return;
        found.push(key);
        migrate(mark, twins[turn], `${wording}:${key}`);
      });
    }
  }
  return found;
}

/** A correction that was set aside, or whose line is not here as it was, becomes an offer. */
function migrate({ ok, correction }, line, spareAddress) {
  const applies = line?.status === "machine";
  if (applies && !marks.own(line)) marks.set(line, { ok, correction: ok === "no" ? correction : "" });
  if (!applies || ok !== "no") marks.remember(spareAddress, { ok, correction });
}

let releasedKeys = [];
marks.withStorage((storage) => { releasedKeys = migrateReleasedMarks(storage); });

/** Or a mark that was cleared would be migrated again. */
function forgetReleasedMarks() {
  marks.withStorage((storage) => releasedKeys.forEach((key) => storage.removeItem(key)));
}
