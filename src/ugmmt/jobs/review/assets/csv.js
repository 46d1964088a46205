// The review as a table. Cells are guarded as in text/formats/delimited.py, whose reader undoes it.

const SPACE = String.raw`\p{White_Space}\x1c-\x1f`; // Python's \s
const FORMULA = new RegExp(String.raw`^'*[${SPACE}]*[=+\-@][${SPACE}]*[^${SPACE}]`, "u");
const NUMBER = new RegExp(
  String.raw`^[${SPACE}]*[+\-][\p{Nd}.,]+([eE][+\-]?\p{Nd}+)?[${SPACE}]*%?[${SPACE}]*$`, "u");

function csvCell(text) {
  const guarded = FORMULA.test(text) && !NUMBER.test(text) ? `'${text}` : text;
  return guarded && `"${guarded.replaceAll('"', '""')}"`;
}

// These follow the marks, so that a line nobody checked is still flagged when it is reused.
const RESULTS = [
  "review", "reasons", "confidence", "log_probability", "uncertainty", "text_only_uncertainty",
  "image_gain", "error", "stamp",
];

function reviewCsv(lines, marks) {
  const header = ["text", "image", "translation", "ok", "reference", ...RESULTS];
  const rows = lines.map((line) => {
    const results = isBlank(line) ? {} : { ...line, reasons: line.reasons.join(" | ") };
    return [
      line.source, line.image, line.translation, marks.get(line).ok, marks.reference(line),
      ...RESULTS.map((name) => results[name]),
    ].map((value) => csvCell(String(value ?? "")));
  });
  // Without the byte order mark, Excel takes the file for Windows-1252.
  return `\ufeff${[header, ...rows].map((cells) => cells.join(",")).join("\r\n")}\r\n`;
}

function download(name, csv) {
  const href = URL.createObjectURL(new Blob([csv], { type: "text/csv" }));
  element("a", { href, download: name }).click();
}
