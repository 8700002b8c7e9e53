// The address holds the whole state. Controls and links change it, and `show` makes the page agree with it.
const SECTIONS = {
  overview: ["map", "page"],
  words: ["word", "list", "bias", "toward", "lens", "period", "metric", "drift", "from", "by"],
  world: ["metric"],
};
let view;
let shown;

function address(hash = location.hash) {
  const text = hash.slice(1);
  return new URLSearchParams(text.includes("=") || !text ? text : `at=${text}`);
}

function chosen(asked, name) {
  const values = [...byId(name).options].map((option) => option.value);
  return values.includes(asked.get(name)) ? asked.get(name) : values[0];
}

function viewOf(asked) {
  const subject = findSubject(asked);
  // Until a bias is chosen, a word opens where it moved.
  const { bias = "", toward } = asked.has("bias") ? Object.fromEntries(asked) : cardsOf(subject).find((card) => card.bias) ?? {};
  const ofBias = data.contrasts.filter((each) => folded(each.bias) === folded(bias));
  return {
    ...Object.fromEntries(["map", "lens", "metric", "drift", "from", "by"].map((name) => [name, chosen(asked, name)])),
    page: Number(chosen(asked, "page")),
    subject,
    contrast: ofBias.find((each) => each.toward === toward) || ofBias[0] || data.contrasts[0],
    period: placeOf(asked.get("period")) < 0 ? null : asked.get("period"),
    search: asked.get("search") ?? "",
  };
}

function show(travel) {
  const asked = address();
  view = viewOf(asked);
  all("select[data-sets]").forEach((control) => { control.value = view[control.dataset.sets] ?? ""; });
  byId("bias").value = data.contrasts.indexOf(view.contrast);
  if (byId("search").value !== view.search) byId("search").value = view.search;
  showSubject();
  const open = new Set(asked.get("open")?.split(" "));
  const target = byId(asked.get("at") ?? (asked.has("word") || asked.has("list") ? "words" : ""));
  for (let box = travel && target?.closest("details"); box; box = box.parentElement.closest("details")) open.add(box.id);
  all("details[id]").forEach((box) => { box.open = open.has(box.id); });
  for (const [section, names] of Object.entries(SECTIONS)) {
    if (shown && byId(section) && names.some((name) => asked.get(name) !== shown.get(name))) drawFigures(byId(section));
  }
  shown = asked;
  drawFigures(document, false);
  if (travel && target) arriveAt(target);
}

// Charts above the target grow as they are drawn, so it is held in place until the reader moves.
let held;
function arriveAt(target) {
  held = target;
  target.scrollIntoView();
  const heading = target.id === "words" ? byId("word-title") : target.querySelector("summary, h2, h3") || target;
  if (!heading.matches("summary")) heading.tabIndex = -1;
  heading.focus({ preventScroll: true });
}
new ResizeObserver(() => held?.scrollIntoView()).observe(document.body);
["wheel", "touchstart", "pointerdown", "keydown"].forEach((name) => addEventListener(name, () => { held = null; }, { passive: true }));

function change(values, { replace = false } = {}) {
  const asked = address();
  if ("word" in values || "list" in values) ["word", "list", "period", "search"].forEach((name) => asked.delete(name));
  for (const [name, value] of Object.entries(values)) {
    if (value === null) asked.delete(name);
    else asked.set(name, value);
  }
  if (`${asked}` !== `${address()}`) history[replace ? "replaceState" : "pushState"](null, "", `#${asked}`);
}

function go(values) {
  change({ at: "words", ...values });
  show(true);
}

document.addEventListener("click", (event) => {
  const link = event.target.closest('a[href^="#"]');
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  const card = link.closest(".card");
  if (card) change({ at: card.id }, { replace: true });  // where Back returns to
  go(Object.fromEntries(address(link.hash)));
});

document.addEventListener("change", ({ target }) => {
  if (!target.matches("select")) return;
  const { bias, toward } = data.contrasts[byId("bias").value];
  change({ at: target.closest("section").id, ...(target.id === "bias" ? { bias, toward } : { [target.dataset.sets]: target.value }) });
  show(false);
});

// Only a whole word opens, so that "art" never shows the numbers of "artist". Enter takes the first match.
byId("search").addEventListener("input", ({ target: { value } }) => {
  const exact = matches(value).find((each) => folded(each.name) === folded(value));
  const subject = value.trim() ? exact?.address ?? { word: value.trim() } : { word: null };
  change({ ...subject, search: value || null, at: "words" }, { replace: Boolean(view.search) });
  show(false);
});
byId("search").addEventListener("keydown", ({ key, target: { value } }) => {
  if (key === "Enter" && value.trim() && matches(value).length) go(matches(value)[0].address);
});

document.addEventListener("toggle", ({ target }) => {
  if (target.open && target.matches(".numbers")) fillNumbers(target);
  if (target.open) drawFigures(target, false);
  if (openedToPrint.length) return;
  const leftIt = !target.open && target.contains(byId(address().get("at") ?? ""));
  const open = all("details[id][open]").map((box) => box.id).join(" ") || null;
  change({ open, ...(leftIt && { at: target.closest("section").id }) }, { replace: true });
}, true);

for (let first = 0; first < data.words.length; first += WORDS_PER_PAGE) {
  const last = Math.min(first + WORDS_PER_PAGE, data.words.length) - 1;
  byId("page").append(element("option", `${data.words[first]} … ${data.words[last]}`, { value: first / WORDS_PER_PAGE }));
}
byId("page").parentElement.hidden = byId("page-note").hidden = data.words.length <= WORDS_PER_PAGE;
addEventListener("hashchange", () => show(true));
show(true);
