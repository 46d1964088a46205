const byId = (id) => document.getElementById(id);

/** Make an element. Strings among the children become text, never markup. */
function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter(Boolean));
  return made;
}

function languageName(code) {
  try {
    return new Intl.DisplayNames("en", { type: "language" }).of(code);
  } catch {
    return code;
  }
}

function languagePair({ source, target }) {
  return source && target ? `${languageName(source)} → ${languageName(target)}` : "";
}
