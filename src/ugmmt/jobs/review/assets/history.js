/** What was done in this tab, for undo and redo. A step is {label, changes: [{line, before, after}]}. */
class Steps {
  done = [];
  undone = [];

  /** Make the changes. Return false if there are none. */
  take(label, changes) {
    const real = changes.filter(({ before, after }) => JSON.stringify(before) !== JSON.stringify(after));
    if (!real.length) return false;
    for (const { line, after } of real) marks.set(line, after);
    this.done.push({ label, changes: real });
    this.undone = [];
    return true;
  }

  undo() {
    return this.#move(this.done, this.undone, "before");
  }

  redo() {
    return this.#move(this.undone, this.done, "after");
  }

  #move(from, to, side) {
    const step = from.pop();
    if (!step) return null;
    for (const change of step.changes) marks.set(change.line, change[side]);
    to.push(step);
    return step;
  }
}

const steps = new Steps();
