// The front page: one caption, translated with and without its photo.

const ALTERNATIVES = 2;
const ASK_EVERY_MS = 1000;

const languages = document.body.dataset;
let photo = null; // A promise of its bytes in base64.
let request = null;
let shownText = null;

/** Read it now: a browser refuses to read a chosen file again once it has been saved anew. */
function readPhoto(file) {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(file.size ? reader.result.slice(reader.result.lastIndexOf(",") + 1) : "");
    reader.onerror = () => reject(new Error(`${file.name} cannot be read. Choose it again.`));
    reader.readAsDataURL(file);
  });
}

function choosePhoto(file) {
  photo = file && readPhoto(file);
  photo?.catch(() => {}); // `translate` shows the fault.
  URL.revokeObjectURL(byId("preview").src);
  if (file) byId("preview").src = URL.createObjectURL(file);
  byId("name").textContent = file?.name ?? "";
  byId("preview").alt = file ? "The chosen photo. Choose another" : "";
  byId("preview").hidden = byId("chosen").hidden = !file;
  byId("prompt").hidden = Boolean(file);
  byId("file").value = "";
  if (file || byId("text").value.trim()) translate();
  else show({ records: [] });
}

async function fetchRecords(text, images, signal) {
  // JSON, because a form would send each line break as two characters.
  const body = JSON.stringify({ texts: images.map(() => text), images, alternatives: ALTERNATIVES });
  const headers = { "Content-Type": "application/json" };
  const key = byId("key").value.trim();
  // A header holds bytes, so the key goes as UTF-8.
  if (key) headers.Authorization = `Bearer ${String.fromCharCode(...new TextEncoder().encode(key))}`;
  const response = await fetch("v1/translate", { method: "POST", body, headers, signal }).catch(() => {
    throw new Error("The server cannot be reached. Is it still running?");
  });
  if (response.status === 401) {
    byId("key-field").hidden = false;
    byId("key").focus();
    throw new Error(key ? "That API key is wrong." : "This server needs an API key.");
  }
  const answer = await response.json().catch(() => ({}));
  if (!answer.translations) throw new Error(answer.detail ?? `The server answered ${response.status}.`);
  return answer.translations;
}

/** Return the records to show, and why the photo has none of its own. */
async function outcome(text, signal) {
  if (!text.trim()) return { records: [], problem: "Type a caption to translate." };
  const image = await photo;
  const limit = Number(document.body.dataset.requestBytes);
  if (image?.length > limit) throw new Error("The photo is too large to send. Scale it down.");
  const records = await fetchRecords(text, image ? [image, null] : [null], signal);
  if (image === null) return { records, headings: ["Translation"] };
  const [pictured, alone] = image ? records : [{ error: "The photo's file is empty." }, ...records];
  const problem = pictured.error !== alone.error
    ? pictured.error
    : pictured.reasons.find((reason) => reason.startsWith("The picture was not used"));
  if (problem) return { records: [alone], headings: ["Without the photo"], problem };
  return { records, headings: ["With the photo", "Without the photo"] };
}

function resultCard(record, heading, shading, changed) {
  const others = record.alternatives.map((text) =>
    element("li", { className: "text", lang: languages.target, dir: "auto" },
      ...differences(text, record.translation)));
  return element("section", { className: "card" },
    element("div", { className: "bar" },
      element("h2", { className: "grow" }, heading),
      record.review && element("span", { className: "badge" }, "Needs a check"),
      record.confidence !== null &&
        element("span", { className: "quiet" }, `${percent(record.confidence)} confident`)),
    markedSource(record, languages.source),
    shadedTranslation(record, shading, languages.target),
    notes(record, changed),
    others.length && element("ul", { className: "alternatives", ariaLabel: "Alternatives" }, ...others));
}

function show({ records, headings, problem = "" }) {
  const shading = new Shading(records.flatMap((record) => record.words));
  const changed = records.some((record) => record.translation !== records[0].translation);
  byId("results").replaceChildren(
    ...records.map((record, index) => resultCard(record, headings[index], shading, changed)));
  byId("legend").replaceChildren(...shading.legend());
  byId("problem").textContent = problem;
  byId("problem").hidden = !problem;
  byId("results").ariaBusy = false;
  byId("status").textContent = "";
  dimIfStale();
}

function dimIfStale() {
  byId("results").classList.toggle("stale", byId("text").value !== shownText);
}

/** A long wait is usually a download, which the server can name. */
async function explainWait(signal) {
  while (!signal.aborted) {
    await new Promise((resolve) => setTimeout(resolve, ASK_EVERY_MS));
    const health = await fetch("health", { signal }).then((response) => response.json()).catch(() => ({}));
    if (!signal.aborted) byId("status").textContent = `${health.waiting_for ?? "Translating"}…`;
  }
}

async function translate() {
  request?.abort();
  const own = (request = new AbortController());
  const text = byId("text").value;
  byId("results").ariaBusy = true;
  byId("status").textContent = "Translating…";
  explainWait(own.signal);
  const result = await outcome(text, own.signal).catch((error) => ({ records: [], problem: error.message }));
  if (own.signal.aborted) return; // A newer request owns the page.
  own.abort();
  shownText = text;
  show(result);
  // On a phone the answer lies below the screen. Whoever is typing again stays where they are.
  if (byId("text").value === text && document.activeElement !== byId("key")) {
    (result.problem ? byId("problem") : byId("results").firstChild).scrollIntoView({ block: "nearest" });
  }
}

byId("text").addEventListener("input", dimIfStale);
byId("form").addEventListener("submit", (event) => {
  event.preventDefault();
  translate();
});
byId("text").addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
  event.preventDefault();
  byId("form").requestSubmit();
});
byId("choose").addEventListener("click", () => byId("file").click());
byId("file").addEventListener("change", ({ target }) => target.files.length && choosePhoto(target.files[0]));
byId("remove").addEventListener("click", () => choosePhoto(null));

// The whole page takes a drop: a near miss would otherwise open the photo and lose the caption.
addEventListener("dragover", (event) => {
  if (!event.dataTransfer.types.includes("Files")) return;
  event.preventDefault();
  document.body.classList.add("dragging");
});
addEventListener("dragleave", () => document.body.classList.remove("dragging"));
addEventListener("drop", (event) => {
  document.body.classList.remove("dragging");
  if (!event.dataTransfer.files.length) return;
  event.preventDefault();
  choosePhoto(event.dataTransfer.files[0]);
});
addEventListener("paste", ({ clipboardData }) => {
  // Copied spreadsheet cells come as text and as a picture of that text.
  if (clipboardData.files.length && !clipboardData.getData("text/plain")) choosePhoto(clipboardData.files[0]);
});

byId("languages").textContent = languagePair(languages);
