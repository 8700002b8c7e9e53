// What each figure draws, by the `kind` in its data-chart. Most depend on the address, which `view` holds.
const WORDS_PER_PAGE = 50;
const MOST_PANELS = 12;
const PER_USES = 100;
const metricNotes = new Map(data.metrics);
const lean = () => ({ bias: view.contrast.bias, toward: view.contrast.toward });
const scoreUnit = () => view.contrast.units[view.lens];

function cardRows({ columns, cells, course }) {
  const rows = cells.map((row) => Object.fromEntries(columns.map((name, at) => [name, row[at]])));
  if (!course) return rows;
  rows[course.first].label = course.label;
  return rows.map((row, at) => ({ ...row, ...data.periods[at], inCourse: course.first <= at && at <= course.last }));
}

// Each period's row gets the verdict of its test. A change that only shows an earlier one again is not marked.
function withVerdicts(rows, tests, contrast) {
  const found = grouped((tests || []).filter((test) => test.test === "period"), "period");
  return rows.map((row) => {
    const test = found.get(row.period)?.[0];
    const unjudged = test?.verdict === "too_little_data" || (row.uses ?? row.occurrences ?? Infinity) < data.fewestUses;
    const said = test ? verdictOf(test, contrast) : row.said || (unjudged ? "Not judged: too few uses" : "");
    return { ...row, said, unjudged, verdict: test && !test.repeats ? test.verdict : null };
  });
}

async function heatMap({ contrast: number }) {
  const contrast = data.contrasts[number];
  const word = data.words.slice(view.page * WORDS_PER_PAGE, (view.page + 1) * WORDS_PER_PAGE);
  const where = { bias: contrast.bias, toward: contrast.toward, word };
  const isScore = !metricNotes.has(view.map);
  const values = await (isScore ? select("score_trend", { lens: view.map, ...where }) : select("bias_trend", { metric: view.map, ...where }));
  const [series, tests] = [values, await select("changes", where)].map((rows) => grouped(rows, "word"));
  const rows = word.flatMap((each) => withVerdicts(byPeriod(series.get(each)), tests.get(each), contrast).map((row) => ({ ...row, word: each })));
  const measure = isScore ? { lens: view.map } : { metric: view.map };
  const lensOf = (cell) => tests.get(cell.word)?.find((test) => test.test === "period" && test.period === cell.period)?.lens;
  return {
    spec: `heat${number}`,
    rows,
    parameter: rows.reduce((most, row) => Math.max(most, row.unjudged ? 0 : Math.abs(row.value)), 0) || 1,
    title: `${contrast.bias}: each word's lean toward ${contrast.toward}, by period`,
    caption: `${isScore ? `The tested score: ${contrast.units[view.map]}.` : metricNotes.get(view.map)} ◇ marks a change, and a dot too little data to judge.`,
    choose: (cell) => go({
      ...where, ...measure, ...(cell.verdict === "changed" && { lens: lensOf(cell) }), word: cell.word, period: cell.period,
    }),
  };
}

// The segments with most uses, each in a panel.
function panels(rows, lineOf) {
  const uses = (own) => own.reduce((sum, row) => sum + row.uses, 0);
  const segments = [...grouped(rows, "segment")].sort(([, a], [, b]) => uses(b) - uses(a));
  return {
    spec: "panels",
    rows: segments.slice(0, MOST_PANELS).flatMap(([segment, own]) => [...grouped(own, lineOf)].flatMap(([series, line]) =>
      byPeriod(line).map((row) => ({ ...row, series, panel: segment ?? "The whole text" })))),
    more: segments.length > MOST_PANELS ? ` These are the ${MOST_PANELS} largest of ${segments.length}.` : "",
  };
}

async function mentions({ bias, by }) {
  const percent = (share) => share && 100 * share;
  const rows = (await select("mention_trend", { bias, segmentation: by })).map((row) =>
    ({ ...row, uses: row.mentions, value: percent(row.share), low: percent(row.low), high: percent(row.high) }));
  const figure = panels(rows, "concept");
  return {
    ...figure,
    title: `${bias}: share of the mentions${by ? `, by ${by}` : ""}`,
    caption: `Each concept's percent of the mentions of them all, with its 95% interval.${figure.more}`,
  };
}

async function segmentScores() {
  const rows = await select("segment_trend", { segmentation: view.by, ...lean(), lens: view.lens, ...view.subject.key });
  const figure = panels(rows.filter((row) => row.uses >= data.fewestUses), "toward");
  return {
    ...figure,
    lack: rows.length ? `no segment has ${data.fewestUses} uses in a period` : "this page has no such scores (see Downloads)",
    title: `${view.subject.title} by ${view.by}`,
    caption: `The score, ${scoreUnit()}, where a period has ${data.fewestUses} uses. Shading is its 95% interval.${figure.more}`,
  };
}

async function segmentGaps() {
  const tests = await select("segment_gaps", { segmentation: view.by, test: "gap", ...lean(), ...view.subject.key });
  const tested = tests.filter((row) => row.effect !== null).sort((a, b) => a.p_value - b.p_value);
  const rows = tested.slice(0, data.mostGaps).sort((a, b) => b.effect - a.effect).map((row) => ({
    word: row.segment + (row.lens === "direct" ? "" : " *"),
    value: PER_USES * row.effect,
    low: PER_USES * row.low,
    high: PER_USES * row.high,
    differs: row.verdict === "differs",
  }));
  const notes = [
    `Each ${view.by} less the others, in ${view.contrast.units.direct}.`,
    `Right of zero is toward ${view.contrast.toward}. ${data.gapKey}`,
    tested.some((row) => row.lens !== "direct") && "* Here the words related to the concepts are counted instead.",
    tested.length > rows.length && `These are the ${rows.length} surest of ${tested.length}.`,
    tests.length > tested.length && `${tests.length - tested.length} more had too little data.`,
  ];
  const title = `${view.subject.title}: gaps by ${view.by}`;
  return { spec: "forest", rows, title, lack: "no segment has data enough", caption: notes.filter(Boolean).join(" ") };
}

async function senses({ word = view.subject.name }) {
  const shares = await select("senses", { word });
  const noteOn = (sense) => data.senseNotes.find((each) => each.word === word && each.sense === sense)?.note;
  const rows = shares.map((row) => ({ ...row, ...data.periods[placeOf(row.period)], note: noteOn(row.sense) }));
  return {
    spec: "senses",
    rows: rows.some((row) => row.sense > 1) ? rows : [],
    lack: rows.length ? "only one sense was found" : "it has too few uses to tell senses apart",
    title: `${word}: its senses, as shares of its uses`,
    caption: "Each sense's share of the word's uses. At a dashed line a sense was told apart. Until then its uses count under the others, so part of a jump there may be no change. Periods are blank until the word has had 40 uses in 5 documents or clusters. A pale period is still open.",
  };
}

async function drift() {
  const word = view.subject.name;
  const counted = await select("bias_trend", { metric: "cooccurrence", word });
  const scant = new Set(counted.filter((row) => (row.occurrences ?? Infinity) < data.fewestUses).map((row) => row.period));
  const rows = byPeriod(await select("drift_trend", { word, metric: view.drift, reference: view.from }))
    .map((row) => ({ ...row, scant: scant.has(row.period) || scant.has(row.compared_with) }));
  const lacksFirst = view.from === "first" && rows.at(-1).status === "word_too_rare";
  return {
    spec: "drift",
    rows,
    lack: lacksFirst && "the word is too rare in the first period, or in all the others. Try measuring from the previous period",
    title: `${view.subject.title}: distance from its use in the ${view.from} period`,
  };
}

const modelLeans = () => select(view.subject.key.word ? "bias_trend" : "group_trend", {
  ...lean(),
  metric: view.metric,
  ...(view.subject.key.word ? { word: view.subject.key.word } : { word_group: view.subject.key.word_group, against_group: null }),
});

const FIGURES = {
  card: (asked) => ({ spec: asked.spec, rows: cardRows(asked) }),
  given: ({ spec, rows }) => ({ spec, rows, parameter: spec === "compared" && [...grouped(rows, "series").keys()] }),
  size: () => ({ spec: "size", rows: data.periods }),
  series: async ({ spec, view: name, where }) => ({ spec, rows: byPeriod(await select(name, where)) }),
  world: async ({ spec, column }) => ({
    spec,
    rows: byPeriod(await select("world_trend", { metric: view.metric })).map((row) => ({ ...row, value: row[column] ?? null })),
  }),
  heatMap,
  mentions,
  senses,
  segmentScores,
  segmentGaps,
  score: async () => ({
    spec: `bias${data.contrasts.indexOf(view.contrast)}`,
    rows: (await scoreRows()).map((row) => ({ ...row, inCourse: row.period === view.period })),
    lack: view.subject.isTracked ? "" : "a discovered word has a score only for the bias in which it moved",
    title: `${view.subject.title}: the tested score, ${view.contrast.bias}`,
    caption: `The score is ${scoreUnit()}. Green is its 95% interval, cut if huge. An orange ring marks a change.${view.period ? ` Orange is ${view.period}.` : ""}`,
  }),
  lean: async () => ({
    spec: `bias${data.contrasts.indexOf(view.contrast)}`,
    rows: byPeriod(await modelLeans()),
    title: `${view.subject.title}: lean toward ${view.contrast.toward} in each period's model`,
    caption: `${metricNotes.get(view.metric)} Any shading is its 95% interval. It describes, and is not what is tested.`,
  }),
  drift,
  frequency: async () => ({
    spec: "frequency",
    rows: byPeriod(await modelLeans()).map((row) => ({ ...row, value: row.occurrences ?? null })),
    title: `${view.subject.title}: uses per million words`,
  }),
  path: async () => ({
    spec: "path",
    rows: (await select("word_paths", { word: view.subject.name })).map((row) => ({ ...row, order: placeOf(row.period) })),
    title: `${view.subject.title}: its path among its neighbours`,
  }),
};
