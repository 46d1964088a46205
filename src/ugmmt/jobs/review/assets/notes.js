// What is said under a translation: the reasons, the meanings chosen, and what the picture changed.

const CHOOSERS = { picture: "the picture", text: "the sentence", glossary: "the glossary" };

function senseNote({ word, meaning, term, chosen_by }) {
  const explained = meaning && meaning !== term && meaning !== word ? ` (${meaning})` : "";
  return `“${word}” → “${term}”${explained}, chosen by ${CHOOSERS[chosen_by] ?? chosen_by}`;
}

/** `changed`: the translation is known to differ without the picture, as small gains can make it. */
function pictureNote({ image_gain, words, senses }, changed) {
  if (image_gain === null || senses.some((sense) => sense.chosen_by === "picture")) return "";
  if (!words.length) {
    if (Math.abs(image_gain) < 0.05) return "The picture made little difference.";
    return `The picture made this translation ${image_gain > 0 ? "more" : "less"} likely.`;
  }
  const clauses = [];
  for (const [effect, verb] of [["supported", "supports"], ["opposed", "speaks against"]]) {
    const affected = words.filter((word) => pictureEffect(word) === effect);
    if (affected.length) clauses.push(`${verb} ${affected.map(({ text }) => `“${text}”`).join(", ")}`);
  }
  if (clauses.length) return `The picture ${clauses.join(" and ")}`;
  return changed ? "The picture changed the translation." : "No word depends much on the picture.";
}

function notes(record, changed = false) {
  const reasons = [...record.reasons];
  if (record.error && !reasons.some((reason) => reason.includes(record.error))) {
    reasons.unshift(record.error);
  }
  const picture = pictureNote(record, changed);
  return element(
    "ul",
    { className: "notes" },
    ...reasons.map((reason) => element("li", { className: "reason" }, reason)),
    ...[...new Set(record.senses.map(senseNote))].map((note) => element("li", { className: "choice" }, note)),
    picture && element("li", {}, picture),
  );
}
