// The review page: order, filters, pages and keys. Only one page of lines is ever drawn.

const PAGE_SIZE = 50;

const languages = document.body.dataset;
const lines = [...document.querySelectorAll("script.lines")].flatMap((block) => JSON.parse(block.textContent));
lines.forEach((line, index) => { line.index = index; });
const reviewable = lines.filter((line) => !isBlank(line));
const marks = new Marks(byId("identity").textContent, () => { byId("unsaved").hidden = false; });
const uncalibrated = lines.flatMap((line) =>
  line.words.filter(([, , confidence]) => confidence === null).map(([, uncertainty]) => uncertainty));
const shade = wordShading(uncalibrated);

const FILTERS = {
  all: () => true,
  review: (line) => line.review || line.error,
  error: (line) => line.error,
  picture: (line) => wordsOf(line).some(pictureEffect),
  unchecked: (line) => !marks.get(line).ok,
  right: (line) => marks.get(line).ok === "yes",
  wrong: (line) => marks.get(line).ok === "no",
  corrected: (line) => marks.reference(line),
};

/** Errors first. Figures of different kinds are never compared with each other. */
function rank(line) {
  if (line.error) return [0, 0];
  if (line.confidence !== null) return [2, line.confidence];
  if (line.log_probability !== null) return [3, line.log_probability];
  if (line.uncertainty !== null) return [4, -line.uncertainty];
  return [line.review ? 1 : 5, 0];
}

const ORDERS = {
  input: reviewable,
  doubt: reviewable
    .map((line) => [...rank(line), line])
    .sort((a, b) => a[0] - b[0] || a[1] - b[1])
    .map(([, , line]) => line),
};

// The list changes only with the filters, so that a line never vanishes as it is marked.
let listed = [];
let position = 0;
let editing = null;

const pageStart = () => position - (position % PAGE_SIZE);
const cardOf = (line) => byId(`line-${line.index}`);
const number = (count) => count.toLocaleString("en");
const folded = (text) => text.normalize().toLowerCase();

function applyFilters() {
  const query = folded(byId("search").value.trim());
  const matches = (line) => folded(
    [line.source, line.translation, marks.reference(line), line.image, line.error, ...line.reasons].join("\n"),
  ).includes(query);
  listed = ORDERS[byId("order").value].filter(FILTERS[byId("filter").value]);
  if (query) listed = listed.filter(matches);
  position = 0;
  drawPage();
}

function drawPage() {
  closeEditor();
  const start = pageStart();
  const shown = listed.slice(start, start + PAGE_SIZE);
  byId("lines").replaceChildren(...shown.map((line, offset) => {
    const card = lineCard(line, shade, languages);
    card.dataset.position = start + offset;
    showMark(card, marks.get(line).ok, marks.reference(line));
    return card;
  }));
  byId("range").textContent = shown.length
    ? `${number(start + 1)}–${number(start + shown.length)} of ${number(listed.length)}`
    : "No lines to show";
  byId("previous").disabled = start === 0;
  byId("next").disabled = start + PAGE_SIZE >= listed.length;
  highlight();
  scrollTo(0, 0);
}

function highlight() {
  document.querySelector(".current")?.classList.remove("current");
  if (listed.length) cardOf(listed[position]).classList.add("current");
}

function goTo(wanted) {
  if (!listed.length) return;
  position = Math.max(0, Math.min(wanted, listed.length - 1));
  if (!cardOf(listed[position])) drawPage();
  const card = cardOf(listed[position]);
  card.focus({ preventScroll: true });
  card.scrollIntoView({ block: "nearest" });
}

function showProgress() {
  const checked = marks.checked;
  byId("checked").textContent = `${number(checked)} of ${number(reviewable.length)} checked`;
  byId("progress").value = checked / (reviewable.length || 1);
}

function refresh(line) {
  if (cardOf(line)) showMark(cardOf(line), marks.get(line).ok, marks.reference(line));
  showProgress();
}

function mark(line, change) {
  if (change.ok === "yes" && !line.translation) return;
  marks.set(line, change);
  refresh(line);
}

function openEditor(line) {
  closeEditor();
  const editor = cardOf(line).querySelector(".editor");
  editing = { line, editor, before: marks.get(line) };
  editor.hidden = false;
  const field = editor.querySelector("textarea");
  field.value = editing.before.correction || line.translation;
  field.focus();
}

function closeEditor() {
  if (editing) editing.editor.hidden = true;
  editing = null;
}

function saveCorrection(typed) {
  const { line, before } = editing;
  const correction = typed.trim();
  // A text field turns every line ending into \n.
  if (correction && correction !== line.translation.replace(/\r\n?/g, "\n").trim()) {
    mark(line, { ok: "no", correction });
  } else {
    mark(line, { ok: before.correction && before.ok === "no" ? "" : before.ok, correction: "" });
  }
}

function onEditorKey(event) {
  if (event.key === "Escape") {
    mark(editing.line, editing.before);
    closeEditor();
    goTo(position);
  } else if (event.key === "Enter" && !event.shiftKey) {
    event.preventDefault();
    saveCorrection(event.target.value);
    closeEditor();
    goTo(position + 1);
  }
}

function judge(ok) {
  closeEditor();
  mark(listed[position], { ok });
  goTo(ok ? position + 1 : position);
}

const MOVES = { j: 1, arrowdown: 1, k: -1, arrowup: -1 };
const KEYS = {
  r: () => judge("yes"),
  w: () => judge("no"),
  u: () => judge(""),
  e: () => openEditor(listed[position]),
  "/": () => byId("search").focus(),
};

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  if (event.target.matches("textarea")) return onEditorKey(event);
  if (event.target.matches("input, select")) {
    if (event.key === "Enter" && event.target.id === "search") goTo(0);
    return;
  }
  const key = event.key === "Enter" && event.target.matches(".line") ? "e" : event.key.toLowerCase();
  if (!(key in MOVES || key in KEYS) || (!listed.length && key !== "/")) return;
  event.preventDefault();
  if (key in MOVES) goTo(position + MOVES[key]);
  else if (!event.repeat) KEYS[key](); // A held key must not judge lines unseen.
});

function select(event) {
  const card = event.target.closest(".line");
  if (!card) return;
  position = Number(card.dataset.position);
  highlight();
}

byId("lines").addEventListener("focusin", select);
byId("lines").addEventListener("input", (event) => saveCorrection(event.target.value));
byId("lines").addEventListener("click", (event) => {
  if (!event.target.matches("button")) return;
  select(event);
  const line = listed[position];
  if (event.target.name === "edit") return openEditor(line);
  closeEditor();
  const ok = event.target.name === "right" ? "yes" : "no";
  mark(line, { ok: marks.get(line).ok === ok ? "" : ok });
});

for (const id of ["search", "filter", "order"]) byId(id).addEventListener("input", applyFilters);
byId("previous").addEventListener("click", () => goTo(pageStart() - PAGE_SIZE));
byId("next").addEventListener("click", () => goTo(pageStart() + PAGE_SIZE));
byId("download").addEventListener("click", () => {
  const name = byId("title").textContent.replace(/\.\w{1,5}$/, "");
  download(`${name}-reviewed.csv`, reviewCsv(lines, marks));
});
byId("clear").addEventListener("click", () => {
  if (!confirm("Remove all your marks and corrections from this page? This cannot be undone.")) return;
  closeEditor();
  marks.clear();
  showProgress();
  applyFilters();
});
addEventListener("storage", (event) => {
  const index = marks.adopt(event.key, event.newValue);
  if (index !== null) refresh(lines[index]);
});
addEventListener("beforeunload", (event) => {
  if (!byId("unsaved").hidden && marks.checked) event.preventDefault();
});

const flagged = reviewable.filter(FILTERS.review).length;
byId("summary").textContent = [
  languagePair(languages),
  `${number(reviewable.length)} ${reviewable.length === 1 ? "line" : "lines"}`,
  flagged && `${number(flagged)} ${flagged === 1 ? "needs" : "need"} a check`,
].filter(Boolean).join(" · ");
byId("legend").append(...legend(!uncalibrated.length));
showProgress();
applyFilters();
