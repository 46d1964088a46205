// How a record is shown: shaded words, what the picture changed, and the reasons.

const DOUBTFUL_BELOW = 0.5;
const UNSURE_BELOW = 0.8;
const NOTABLE_GAIN = Math.log(2);

// Rounded down, so that nothing short of certainty reads 100%.
const percent = (share) => `${Math.floor(share * 100 + 1e-9)}%`;

/**
 * Return word => shade. Uncertainty has no fixed scale, so a word without a calibrated
 * confidence is ranked among `uncertainties`: the top tenth is doubtful, the next fifth unsure.
 */
function wordShading(uncertainties) {
  const sorted = Float64Array.from(uncertainties).sort();
  const quantile = (share) => sorted[Math.floor(share * (sorted.length - 1))];
  return ({ confidence, uncertainty }) => {
    if (confidence !== null) {
      return confidence < DOUBTFUL_BELOW ? "doubtful" : confidence < UNSURE_BELOW ? "unsure" : "";
    }
    return uncertainty > quantile(0.9) ? "doubtful" : uncertainty > quantile(0.7) ? "unsure" : "";
  };
}

function pictureEffect({ image_gain }) {
  return image_gain >= NOTABLE_GAIN ? "supported" : image_gain <= -NOTABLE_GAIN ? "opposed" : "";
}

function wordDetails(word) {
  const details = [];
  if (word.confidence !== null) details.push(`Confidence ${percent(word.confidence)}`);
  if (word.uncertainty !== null) details.push(`Uncertainty ${word.uncertainty.toPrecision(3)}`);
  if (pictureEffect(word)) {
    const times = Math.exp(Math.abs(word.image_gain)).toFixed(1);
    details.push(`${times} times ${word.image_gain > 0 ? "more" : "less"} likely with the picture`);
  }
  return details.join("\n");
}

/** The words are looked up in the translation, which keeps its own spaces and line breaks. */
function shadedTranslation({ translation, words }, shade, language) {
  const shown = element("p", { className: "translation text", lang: language, dir: "auto" });
  let position = 0;
  for (const word of words) {
    const start = translation.indexOf(word.text, position);
    if (start < 0) continue;
    const className = `${shade(word)} ${pictureEffect(word)}`.trim();
    shown.append(
      translation.slice(position, start),
      element("span", { className, title: wordDetails(word) }, word.text),
    );
    position = start + word.text.length;
  }
  shown.append(translation.slice(position));
  return shown;
}

/** `changed`: the translation is known to differ without the picture, as small gains can make it. */
function pictureNote({ image_gain, words }, changed) {
  if (image_gain === null) return "";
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
    picture && element("li", {}, picture),
  );
}

function legend(calibrated) {
  const entry = (className, name, meaning) =>
    element("span", {}, element("span", { className }, name), meaning);
  return [
    entry("doubtful", "doubtful", calibrated ? ` under ${percent(DOUBTFUL_BELOW)}` : " least certain words here"),
    entry("unsure", "unsure", calibrated ? ` under ${percent(UNSURE_BELOW)}` : " the next least"),
    entry("supported", "picture supports"),
    entry("opposed", "picture speaks against"),
  ];
}
