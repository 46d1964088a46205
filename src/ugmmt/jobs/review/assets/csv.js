// The review as a table. Cells are guarded as in formats/delimited.py, whose reader undoes it.

const SPACE = String.raw`\p{White_Space}\x1c-\x1f`; // Python's \s
const FORMULA = new RegExp(String.raw`^'*[${SPACE}]*[=+\-@][${SPACE}]*[^${SPACE}]`, "u");
const NUMBER = new RegExp(
  String.raw`^[${SPACE}]*[+\-][\p{Nd}.,]+([eE][+\-]?\p{Nd}+)?[${SPACE}]*%?[${SPACE}]*$`, "u");

function csvCell(text) {
  const guarded = FORMULA.test(text) && !NUMBER.test(text) ? `'${text}` : text;
  return guarded && `"${guarded.replaceAll('"', '""')}"`;
}

const jsonCell = (list) => (list.length ? JSON.stringify(list) : "");

/** The flags and figures go along, so that a line nobody checked is still flagged when it is reused. */
function downloadedFields(line) {
  if (isBlank(line)) return { text: line.source, image: line.image, translation: line.translation };
  const { ok, correction } = marks.get(line);
  return {
    ...line,
    text: line.source,
    ok,
    reference: correction || (ok === "yes" && line.status === "corrected" ? line.translation : ""),
    review_status: statusOf(line),
    reasons: line.reasons.join(document.body.dataset.betweenReasons),
    alternatives: jsonCell(line.alternatives),
    senses: jsonCell(line.senses),
  };
}

function reviewCsv() {
  const header = document.body.dataset.columns.split(",");
  const rows = lines.map(downloadedFields).map((fields) =>
    header.map((name) => csvCell(String(fields[name] ?? ""))));
  // Without the byte order mark, Excel takes the file for Windows-1252.
  return `\ufeff${[header, ...rows].map((cells) => cells.join(",")).join("\r\n")}\r\n`;
}

function download(name, csv) {
  const href = URL.createObjectURL(new Blob([csv], { type: "text/csv" }));
  element("a", { href, download: name }).click();
}
