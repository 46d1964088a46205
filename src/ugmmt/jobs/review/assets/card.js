// How one line is drawn.

const MOST_CHOICES = 9; // Each has a digit for its key.
const CHANGES = { new: "New", changed: "Changed" };
const EARLIER = { approved: "Approved earlier", corrected: "Corrected earlier", rejected: "Rejected earlier" };

const pictureAddress = (line) => `data:image/webp;base64,${byId(`picture-${line.picture}`).textContent}`;

function button(name, label, key, className = "") {
  const hints = key ? { title: `Key: ${key}`, ariaKeyShortcuts: key } : {};
  return element("button", { name, className, ...hints }, label);
}

function thumbnail(line) {
  if (line.picture === null) {
    return element("div", { className: "picture quiet", title: line.image ?? "" },
      line.image ? "Picture not available" : "No picture");
  }
  const alt = `Enlarge ${line.image ?? "the picture"}`;
  return button("enlarge", element("img", { src: pictureAddress(line), alt }), "P", "picture");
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

function heading(line) {
  const tag = (text) => text && element("span", { className: "badge plain" }, text);
  const flag = line.error ? "Error" : line.status in EARLIER ? "Needs another look" : "Needs a check";
  return element("p", { className: "heading bar quiet" },
    line.key && element("strong", { className: "key text", dir: "auto" }, line.key),
    element("span", {}, `No. ${number(line.row)}`),
    partName(line) && element("strong", { className: "part text" }, partName(line)),
    score(line),
    isFlagged(line) && element("span", { className: line.error ? "badge" : "badge flag" }, flag),
    tag(CHANGES[line.change]),
    tag(EARLIER[line.status]));
}

function lineCard(line) {
  const record = { ...line, words: wordsOf(line) };
  const inTarget = { lang: line.target, dir: "auto" };
  const right = button("right", "✓ Right", "R");
  right.disabled = !line.translation;
  return element("article",
    { className: "line card", id: `line-${line.index}`, tabIndex: 0, ariaLabel: lineName(line) },
    thumbnail(line),
    heading(line),
    markedSource(line, sourceLanguage),
    element("div", { className: "texts" },
      shadedTranslation(record, shading, line.target),
      element("div", { className: "corrected" },
        element("p", { className: "correction text grow", ...inTarget }),
        button("unmark", "Remove", "U", "quiet")),
      element("div", { className: "editor", hidden: true },
        element("textarea", { rows: 2, ariaLabel: "Your correction", ...inTarget }),
        element("p", { className: "bar" },
          button("save", "Save", "Enter", "primary"),
          button("cancel", "Cancel", "Escape"),
          element("span", { className: "quiet keys" }, "Enter saves. Shift+Enter breaks the line. Esc cancels."))),
      notes(record),
      element("div", { className: "choices" })),
    element("div", { className: "actions" },
      right, button("wrong", "✗ Wrong", "W"), button("edit", "✎ Edit", "E")));
}

/** The model's alternatives keep their numbers, whatever is offered after them. */
function choicesOf(line) {
  const offers = marks.offers(line).filter((text) => !line.alternatives.includes(text));
  const alternatives = line.alternatives.slice(0, MOST_CHOICES - Math.min(offers.length, 3));
  return [...alternatives, ...offers].slice(0, MOST_CHOICES);
}

function choiceButton(line, text, index) {
  const label = element("span", { className: "text", lang: line.target, dir: "auto" });
  label.append(...differences(text, line.translation));
  const choice = button("choice", element("kbd", {}, String(index + 1)), String(index + 1));
  choice.append(label);
  if (!line.alternatives.includes(text)) choice.append(element("span", { className: "quiet" }, "your correction"));
  return Object.assign(choice, { value: index, ariaPressed: text === marks.get(line).correction });
}

function showMark(card, line) {
  const { ok, correction } = marks.get(line);
  const control = (name) => card.querySelector(`[name=${name}]`);
  card.dataset.mark = correction ? "corrected" : ok;
  control("right").ariaPressed = ok === "yes";
  control("wrong").ariaPressed = ok === "no" && !correction;
  card.querySelector(".correction").textContent = correction;

  const choices = choicesOf(line);
  const list = card.querySelector(".choices");
  const hadFocus = list.contains(document.activeElement);
  list.replaceChildren(...choices.map((text, index) => choiceButton(line, text, index)));
  if (hadFocus) card.focus({ preventScroll: true });
}
