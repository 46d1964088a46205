/**
 * The reviewer's marks, {ok: "yes" | "no" | "", correction}, by line.
 * Each has its own key in localStorage, so two tabs never overwrite each other's lines.
 */
class Marks {
  #marks = new Map();
  #prefix;
  #onFailure;

  constructor(identity, onFailure) {
    this.#prefix = `ugmmt-review-1:${identity}:`;
    this.#onFailure = onFailure;
    this.#withStorage((storage) => {
      for (const key of Object.keys(storage)) this.adopt(key, storage.getItem(key));
    });
  }

  /** Take over one stored entry, and return its line's index if it belongs to this page. */
  adopt(key, stored) {
    if (!key?.startsWith(this.#prefix)) return null;
    const index = Number(key.slice(this.#prefix.length));
    if (stored === null) this.#marks.delete(index);
    else this.#marks.set(index, JSON.parse(stored));
    return index;
  }

  get(line) {
    return this.#marks.get(line.index) ?? { ok: "", correction: "" };
  }

  /** A correction counts while its line is marked wrong. It is kept, so a slip loses nothing. */
  reference(line) {
    const { ok, correction } = this.get(line);
    return ok === "no" ? correction : "";
  }

  set(line, change) {
    const mark = { ...this.get(line), ...change };
    this.#marks.set(line.index, mark);
    this.#withStorage((storage) => storage.setItem(this.#prefix + line.index, JSON.stringify(mark)));
  }

  clear() {
    const indices = [...this.#marks.keys()];
    this.#marks.clear();
    this.#withStorage((storage) => indices.forEach((index) => storage.removeItem(this.#prefix + index)));
  }

  get checked() {
    let count = 0;
    for (const { ok } of this.#marks.values()) if (ok) count++;
    return count;
  }

  // Storage can be full or switched off. The marks then last as long as the tab.
  #withStorage(use) {
    try {
      use(localStorage);
    } catch {
      this.#onFailure();
    }
  }
}
