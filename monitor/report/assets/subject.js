// The section on one word, one list or the whole text.
const MATCHES_SHOWN = 40;
const folded = (text) => text.trim().normalize("NFC").toLowerCase();
const figureOf = (value, digits) => (value === null || value === undefined ? "" : value.toFixed(digits).replace("-", "−"));
const intervalOf = (row, digits) => (figureOf(row.low) ? `${figureOf(row.low, digits)} to ${figureOf(row.high, digits)}` : "");

function subjectOf(scope, name, isTracked = true) {
  return {
    name,
    isTracked,
    title: { word: name, group: `The list '${name}'`, corpus: "The text as a whole" }[scope],
    key: { scope, word: scope === "word" ? name : null, word_group: scope === "group" ? name : null },
    address: scope === "word" ? { word: name } : { list: name },
  };
}

const subjects = [
  ...data.words.map((word) => subjectOf("word", word)),
  ...data.lists.map((name) => subjectOf("group", name)),
  ...(byId("lens").length ? [subjectOf("corpus", "")] : []),
  ...data.discovered.map((word) => subjectOf("word", word, false)),
];

function findSubject(asked) {
  const isWord = !asked.has("list");
  const name = asked.get(isWord ? "word" : "list") ?? data.cards.find((card) => data.words.includes(card.word))?.word ?? data.words[0];
  const known = subjects.filter((each) => (each.key.scope === "word") === isWord);
  return known.find((each) => each.name === name) || known.find((each) => folded(each.name) === folded(name))
    || { ...subjectOf(isWord ? "word" : "group", name), isUnknown: true };
}

const cardsOf = ({ key }) => data.cards.filter((card) => card.word === key.word && card.word_group === key.word_group);

function matches(sought) {
  const found = subjects.filter((each) => (sought ? folded(each.name || each.title).includes(folded(sought)) : each.isTracked));
  return found.sort((a, b) => (folded(b.name) === folded(sought)) - (folded(a.name) === folded(sought)));
}

function verdictOf(test, contrast) {
  if (test.verdict !== "changed") {
    return { no_evidence: "No evidence of change", corpus_wide: "Moved only with the whole text", too_little_data: "Not judged: too little data" }[test.verdict];
  }
  const how = test.kind === "drift" ? "Used differently" : `Moved toward ${test.effect > 0 ? contrast.toward : contrast.others}`;
  return how + (test.lens === "thematic" ? ", by related words" : "") + (test.repeats ? " (follows from an earlier change)" : "");
}

const testsOf = (where) => select(view.subject.isTracked ? "changes" : "discoveries", { ...view.subject.key, ...where });

async function scoreRows() {
  const scores = await select("score_trend", { ...view.subject.key, ...lean(), lens: view.lens });
  return withVerdicts(byPeriod(scores), await testsOf(lean()), view.contrast);
}

// A cell for each period, then one for the whole span.
async function verdictCells(tests, where) {
  const stories = await select("stories", { ...view.subject.key, ...where });
  const cells = data.periods.map(({ period }, at) => {
    const test = tests.find((each) => each.test === "period" && each.period === period);
    const story = stories.find((each) => placeOf(each.period) <= at && at <= placeOf(each.last_period));
    const trend = tests.find((each) => each.test === "trend" && each.period === period && each.verdict === "changed");
    const parts = [
      story && `${data.courses[story.course]}: ${verdictOf({ ...story, verdict: "changed" }, view.contrast).toLowerCase()}`,
      trend && "The long-run trend is clearest from here",
    ].filter(Boolean);
    const isTold = story || (trend && test?.verdict === "no_evidence");
    const alone = isTold ? test?.verdict === "too_little_data" && "Too little data to judge this period alone" : test && verdictOf(test, view.contrast);
    return [...parts, alone].filter(Boolean).join(". ") || (at ? "" : "Nothing earlier to compare");
  });
  const trend = tests.find((each) => each.test === "trend");
  return [...cells, trend ? verdictOf(trend, view.contrast) : ""];
}

function tableRow(heads, cells) {
  const line = element("tr", "");
  line.append(element("th", cells[0], { scope: "row" }));
  cells.slice(1).forEach((text, at) => {
    const head = heads[at + 1];
    if (!head.hidden) line.append(element("td", text ?? "", { class: head.className, "data-label": head.textContent }));
  });
  return line;
}

async function fillTable() {
  const asked = view;
  const [scores, leans] = [await scoreRows(), byPeriod(await modelLeans())];
  const [ofLean, ofMeaning] = [await testsOf(lean()), await testsOf({ kind: "drift" })];
  const [onLean, onMeaning] = [await verdictCells(ofLean, lean()), await verdictCells(ofMeaning, { kind: "drift" })];
  const near = grouped(await select("neighbours", { word: view.subject.key.word }), "period");
  if (asked !== view) return;
  const heads = all("#word-table thead th");
  const lines = scores.map((row, at) => tableRow(heads, [
    row.period + (row.provisional ? " (still open)" : ""),
    (row.uses ?? leans[at].occurrences)?.toLocaleString("en"),
    figureOf(row.value, 1),
    intervalOf(row, 1),
    onLean[at],
    onMeaning[at],
    [figureOf(leans[at].value, 3) || leans[at].said, intervalOf(leans[at], 3) && `(${intervalOf(leans[at], 3)})`].join(" ").trim(),
    near.get(row.period)?.slice(0, 8).map((each) => each.neighbour).join(", "),
  ]));
  lines[placeOf(view.period)]?.setAttribute("aria-current", "true");
  if (onLean.at(-1) || onMeaning.at(-1)) lines.push(tableRow(heads, ["Long-run trend", "", "", "", onLean.at(-1), onMeaning.at(-1), "", ""]));
  byId("word-table").tBodies[0].replaceChildren(...lines);
  byId("word-advice").textContent = [
    latestAdvice(ofLean, "too_little_data", "was not judged"),
    latestAdvice(ofLean, "no_evidence", "has no finding of lean"),
    latestAdvice(ofMeaning, "no_evidence", "has no finding of meaning"),
  ].join(" ").trim();
}

function latestAdvice(tests, verdict, outcome) {
  const test = tests.findLast((each) => each.advice && each.verdict === verdict);
  return test ? `Why ${test.test === "trend" ? "the trend" : test.period} ${outcome}: ${test.advice}` : "";
}

function stateOf(subject) {
  if (subject.isUnknown) {
    const sought = folded(subject.name);
    const near = subjects.filter((each) => each.name.length > 2 && sought.startsWith(folded(each.name))).map((each) => `'${each.name}'`);
    const hint = data.conceptWords.includes(sought) ? " It is one of the concept words that the others are measured by." : near.length ? ` Try ${near.join(" or ")}.` : "";
    return `Not tracked, and not among the discovered words.${hint} Whoever runs this report can add it.`;
  }
  if (!subject.isTracked) return "Not tracked. It was discovered in a search of the whole vocabulary.";
  if (subject.key.word === null) return "";
  return data.unjudged.includes(subject.name) ? "There is too little data to judge it." : data.unmoved.includes(subject.name) ? "No change over time was found." : "";
}

function showSubject() {
  const { subject } = view;
  const found = matches(view.search);
  const links = found.slice(0, MATCHES_SHOWN).map((each) => element("a", each.title + (each.isTracked ? "" : " (discovered)"), {
    href: `#${new URLSearchParams(each.address)}`, ...(each === subject && { "aria-current": "true" }),
  }));
  byId("matches").replaceChildren(...links, found.length > MATCHES_SHOWN ? `and ${found.length - MATCHES_SHOWN} more: search for one` : "");
  byId("word-title").textContent = subject.title;
  byId("word-state").textContent = stateOf(subject);
  byId("word-body").hidden = Boolean(subject.isUnknown);
  const hasScore = cardsOf(subject).some((card) => card.bias);
  all("[data-for]").forEach((part) => {
    part.hidden = !part.dataset.for.split(" ").includes(subject.isTracked ? subject.key.scope : hasScore && "discovered");
  });
  byId("word-findings").replaceChildren(...cardsOf(subject).map(({ id, headline }) => {
    const item = element("li", "");
    item.append(element("a", headline, { href: `#at=${id}` }));
    return item;
  }));
  if (!subject.isUnknown) whileBusy(fillTable);
}

// The numbers of a card's chart, as a table.
function fillNumbers(box) {
  const asked = JSON.parse(box.closest("figure").querySelector("[data-chart]").dataset.chart);
  const names = { period: "Period", word: "", value: "Value", low: "95% from", high: "95% to", uses: "Uses", noise_floor: "Noise", scant: "Too few uses", before: "Before", after: "After", differs: "Differs" };
  const columns = [...(asked.course ? ["period"] : []), ...asked.columns];
  const heads = columns.map((name, at) => element(names[name] ? "th" : "td", names[name], { class: at ? "n" : "" }));
  const text = (row, name) => ({
    string: () => row[name],
    boolean: () => (row[name] ? "yes" : "no"),
    number: () => figureOf(row[name], name === "uses" ? 0 : asked.spec === "drift" ? 2 : 1),
  })[typeof row[name]]?.();
  const table = element("table", "");
  table.createTHead().insertRow().append(...heads);
  table.createTBody().append(...cardRows(asked).map((row) => tableRow(heads, columns.map((name) => text(row, name)))));
  box.querySelector("div").replaceChildren(table);
}
