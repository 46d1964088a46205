// The reviewer's marks: {ok: "yes" | "no" | "", correction}. A corrected line's `ok` is "no".

const MARK_PREFIX = "ugmmt-review-2:";
const UNMARKED = { ok: "", correction: "" };

/** The mark that a line came with. One that was settled and is flagged again needs another look. */
function earlierMark({ status, review }) {
  if (status === "rejected") return { ok: "no", correction: "" };
  return status === "machine" || review ? UNMARKED : { ok: "yes", correction: "" };
}

function parseMark(stored) {
  try {
    const { ok, correction } = JSON.parse(stored);
    return typeof ok === "string" && typeof correction === "string" ? { ok, correction } : null;
  } catch {
    return null;
  }
}

/** Each mark has its own key in localStorage, so two tabs never overwrite each other's lines. */
class Marks {
  #marks = new Map(); // By address, other pages' included.
  #corrections = new Map(); // By sentence, then by address.
  #onFailure;

  constructor(onFailure) {
    this.#onFailure = onFailure;
    this.withStorage((storage) => {
      for (const key of Object.keys(storage)) this.adopt(key, storage.getItem(key));
    });
  }

  /** Take over one entry of the storage, and say whether it is a mark. */
  adopt(key, stored) {
    if (!key?.startsWith(MARK_PREFIX)) return false;
    this.remember(key.slice(MARK_PREFIX.length), parseMark(stored));
    return true;
  }

  remember(address, mark) {
    const sentence = sentenceOf(address);
    this.#marks.set(address, mark);
    this.#corrections.get(sentence)?.delete(address);
    if (!mark?.correction) return;
    if (!this.#corrections.has(sentence)) this.#corrections.set(sentence, new Map());
    this.#corrections.get(sentence).set(address, mark.correction);
  }

  /** The mark that was made in this browser, or null. */
  own(line) {
    return this.#marks.get(line.address) ?? null;
  }

  get(line) {
    return this.own(line) ?? earlierMark(line);
  }

  set(line, mark) {
    const key = MARK_PREFIX + line.address;
    this.remember(line.address, mark);
    this.withStorage((storage) => (mark ? storage.setItem(key, JSON.stringify(mark)) : storage.removeItem(key)));
  }

  /** The reviewer's other corrections of this sentence, on this page or an earlier one. */
  offers(line) {
    const others = new Set(this.#corrections.get(sentenceOf(line.address))?.values());
    others.delete(line.translation);
    others.delete(this.get(line).correction);
    return [...others];
  }

  // Storage can be full or switched off. The marks then last as long as the tab.
  withStorage(use) {
    try {
      use(localStorage);
    } catch {
      this.#onFailure();
    }
  }
}

const marks = new Marks(() => { byId("unsaved").hidden = false; });

/** Who has settled the line now: machine, approved, corrected or rejected. */
function statusOf(line) {
  const { ok, correction } = marks.get(line);
  if (correction) return "corrected";
  if (ok === "no") return "rejected";
  if (line.status === "corrected") return "corrected";
  return ok === "yes" || (line.status === "approved" && line.review) ? "approved" : "machine";
}
