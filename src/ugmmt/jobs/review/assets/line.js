// One line of the review page.

const isBlank = (line) => !(line.source.trim() || line.translation.trim() || line.error);

function wordsOf(line) {
  return line.words.map(([text, uncertainty, confidence, image_gain]) => (
    { text, uncertainty, confidence, image_gain }
  ));
}

function thumbnail(line) {
  if (line.picture === null) {
    return element("div", { className: "picture quiet", title: line.image ?? "" },
      line.image ? "Picture not available" : "No picture");
  }
  const src = `data:image/webp;base64,${byId(`picture-${line.picture}`).textContent}`;
  return element("img", { className: "picture", src, alt: line.image ?? "", title: line.image ?? "" });
}

function score(line) {
  const calibrated = line.confidence !== null;
  if (!calibrated && line.log_probability === null) return null;
  const value = calibrated ? line.confidence : Math.exp(line.log_probability);
  const title = calibrated
    ? "The estimated chance that this translation is acceptable"
    : "The model's mean token probability. It orders lines, but is not the chance of being right.";
  return element("span", { className: "score", title },
    element("progress", { value, ariaHidden: "true" }),
    calibrated ? `${percent(value)} confident` : `Score ${value.toFixed(2)}`);
}

function lineCard(line, shade, languages) {
  const record = { ...line, words: wordsOf(line) };
  const button = (name, label, key) =>
    element("button", { name, title: `Key: ${key}`, ariaKeyShortcuts: key }, label);
  const right = button("right", "✓ Right", "R");
  right.disabled = !line.translation;
  return element("article",
    { className: "line card", id: `line-${line.index}`, tabIndex: 0, ariaLabel: `Line ${line.index + 1}` },
    thumbnail(line),
    element("div", { className: "texts" },
      element("p", { className: "bar quiet" },
        element("span", {}, `Line ${(line.index + 1).toLocaleString("en")}`),
        score(line),
        line.error ? element("span", { className: "badge" }, "Error")
          : line.review && element("span", { className: "badge" }, "Needs a check")),
      element("p", { className: "source text", lang: languages.source, dir: "auto" }, line.source),
      shadedTranslation(record, shade, languages.target),
      element("p", { className: "correction text", lang: languages.target, dir: "auto" }),
      element("div", { className: "editor", hidden: true },
        element("textarea", { rows: 2, lang: languages.target, dir: "auto", ariaLabel: "Your correction" }),
        element("p", { className: "quiet" }, "Saved as you type. Enter: next line. Shift+Enter: line break. Esc: cancel.")),
      notes(record)),
    element("div", { className: "actions" },
      right, button("wrong", "✗ Wrong", "W"), button("edit", "✎ Edit", "E")));
}

function showMark(card, ok, reference) {
  card.dataset.ok = ok;
  card.querySelector("[name=right]").ariaPressed = ok === "yes";
  card.querySelector("[name=wrong]").ariaPressed = ok === "no";
  card.querySelector(".correction").textContent = reference;
}
