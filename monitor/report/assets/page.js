// Fills the Altair templates with rows. Words go into Maps and textContent, never into keys or markup.
(async () => {
  "use strict";
  const byId = (id) => document.getElementById(id);
  const all = (selector, root = document) => [...root.querySelectorAll(selector)];
  const data = JSON.parse(byId("data").textContent);
  const paths = new Map(data.paths);
  const WORDS_PER_PAGE = 40;
  const MATCHES_SHOWN = 40;
  let word = data.findings.length ? data.findings[0][0] : data.words[0];

  const packed = atob(data.views);
  const bytes = new Uint8Array(packed.length).map((_, at) => packed.charCodeAt(at));
  data.views = await new Response(new Response(bytes).body.pipeThrough(new DecompressionStream("deflate"))).json();
  for (const view of Object.values(data.views)) {
    view.index = new Map(view.series.map(([key, columns]) => [JSON.stringify(key), columns]));
  }

  function rowsOf(name, key) {
    const view = data.views[name];
    const columns = view.index.get(JSON.stringify(key)) || [];
    return data.periods.map((period, at) => {
      const row = { ...period };
      columns.forEach((cells, number) => {
        const levels = view.levels[view.columns[number]];
        row[view.columns[number]] = levels && cells[at] !== null ? levels[cells[at]] : cells[at];
      });
      return row;
    });
  }

  function element(tag, text, attributes = {}) {
    const made = document.createElement(tag);
    made.textContent = text;
    for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
    return made;
  }

  // Charts are drawn one at a time, so that the page answers while they come.
  const waiting = new Map();
  const drawn = new WeakMap();
  let drawing = false;

  async function draw(target, name, rows, adjust = () => {}) {
    waiting.set(target, [name, rows, adjust]);
    if (drawing) return;
    drawing = true;
    document.body.dataset.drawing = "yes";
    for (const [next] of waiting) {
      await new Promise((resume) => setTimeout(resume));
      const job = waiting.get(next);
      waiting.delete(next);
      await embed(next, ...job).catch(console.error);
    }
    drawing = false;
    document.body.dataset.drawing = "no";
  }

  async function embed(target, name, rows, adjust) {
    drawn.get(target)?.finalize();
    const empty = rows.every((row) => row.value === null);
    target.classList.toggle("empty", empty);
    const textless = rows.some((row) => row.status === "needs_text");
    if (empty) return target.replaceChildren(textless ? "Unavailable: this needs the text." : "Too little text to draw this.");
    const spec = structuredClone(data.specs[name]);
    spec.data = { values: rows };
    spec.width = "container";
    spec.autosize = { type: "fit-x", contains: "padding" };
    adjust(spec);
    const holder = element("div", "", { style: "display: block" });
    target.replaceChildren(holder);
    const result = await vegaEmbed(holder, spec, { renderer: "svg", actions: false, logLevel: 1 });
    drawn.set(target, result);
    if (name.startsWith("heat")) {
      result.view.addEventListener("click", (_, item) => {
        if (item?.datum?.word) location.hash = linkTo(item.datum.word);
      });
    }
  }

  function drawFigure(target) {
    const chart = JSON.parse(target.dataset.chart);
    const metric = byId("metric").value;
    if ("heat" in chart) {
      const first = byId("page").value * WORDS_PER_PAGE;
      const rows = data.words.slice(first, first + WORDS_PER_PAGE).flatMap((each) =>
        rowsOf("bias", [...data.contrasts[chart.heat], metric, each]).map((row) => ({ ...row, word: each })));
      const reach = rows.reduce((most, row) => Math.max(most, Math.abs(row.value)), 0) || 1;
      draw(target, `heat${chart.heat}`, rows, (spec) => { spec.params[0].value = reach; });
    } else if ("list" in chart) {
      const rows = rowsOf("lists", [...data.contrasts[chart.contrast], metric, chart.list, ""]);
      draw(target, `bias${chart.contrast}`, rows, (spec) => { spec.height = 130; });
    } else if (chart.spec === "compared") {
      draw(target, chart.spec, chart.rows, (spec) => { spec.params[0].value = [...new Set(chart.rows.map((row) => row.series))]; });
    } else if ("column" in chart) {
      draw(target, chart.spec, rowsOf(chart.view, [...chart.key, metric]).map((row) => ({ ...row, value: row[chart.column] })));
    } else {
      draw(target, chart.spec, chart.view ? rowsOf(chart.view, chart.key) : chart.rows || data.periods);
    }
  }

  function drawFigures(root) {
    all("[data-chart]", root).filter((target) => !target.closest("details:not([open])")).forEach(drawFigure);
  }

  const linkTo = (each) => `#word=${encodeURIComponent(each)}`;
  const figure = (value) => (value === null || value === undefined ? "" : value.toFixed(3).replace("-", "−"));
  const spaced = (name) => (name || "").replaceAll("_", " ");

  function showWord() {
    const contrast = data.contrasts[byId("bias").value];
    const lean = rowsOf("bias", [...contrast, byId("metric").value, word]);
    const uses = rowsOf("words", [word]);
    const verdicts = rowsOf("verdicts", ["period", "bias", "word", ...contrast, word, ""]);
    const path = paths.get(word).map(([order, neighbour, x, y]) => ({ order, neighbour, x, y, period: data.periods[order].period }));
    const charts = [
      ["bias", `bias${byId("bias").value}`, lean, `lean toward ${contrast[1]}`],
      ["drift", "drift", rowsOf("drift", [byId("drift-metric").value, byId("reference").value, word]), "drift"],
      ["frequency", "frequency", uses, "frequency"],
      ["path", "path", path, "path among its neighbours"],
    ];
    for (const [id, spec, rows, what] of charts) {
      byId(`word-${id}`).setAttribute("aria-label", `${word}: ${what} by period. The table below has the numbers.`);
      draw(byId(`word-${id}`), spec, rows);
    }
    byId("word-title").textContent = word;
    byId("word-title").href = linkTo(word);
    byId("word-findings").replaceChildren(...data.findings.filter(([each]) => each === word).map(([, id, headline]) => {
      const item = element("li", "");
      item.append(element("a", headline, { href: `#f-${id}` }));
      return item;
    }));
    byId("word-table").tBodies[0].replaceChildren(...lean.map((row, at) => {
      const line = element("tr", "");
      line.append(
        element("th", row.period + (row.provisional ? " (provisional)" : "")),
        element("td", uses[at].occurrences?.toLocaleString("en") ?? "", { class: "n" }),
        element("td", figure(row.value) || spaced(row.status), { class: "n" }),
        element("td", row.low === null ? "" : `${figure(row.low)} to ${figure(row.high)}`, { class: "n" }),
        element("td", spaced(verdicts[at].verdict)),
        element("td", uses[at].neighbours ?? "", { class: "text" }),
      );
      return line;
    }));
    showMatches();
  }

  function matches() {
    const sought = byId("search").value.trim().toLowerCase();
    const found = data.words.filter((each) => each.toLowerCase().includes(sought));
    return found.sort((a, b) => (b.toLowerCase() === sought) - (a.toLowerCase() === sought));
  }

  function showMatches() {
    const found = matches();
    const links = found.slice(0, MATCHES_SHOWN).map((each) =>
      element("a", each, { href: linkTo(each), ...(each === word && { "aria-current": "true" }) }));
    const more = found.length > MATCHES_SHOWN ? `and ${found.length - MATCHES_SHOWN} more` : "";
    byId("matches").replaceChildren(...links, found.length ? more : "No tracked word matches. `monitor explain WORD` covers any word.");
  }

  function followLink() {
    const wanted = new URLSearchParams(location.hash.slice(1)).get("word");
    let target = location.hash.startsWith("#f-") && byId(location.hash.slice(1));
    if (data.words.includes(wanted)) {
      word = wanted;
      showWord();
      target = byId("words");
    }
    for (let box = target; box; box = box.parentElement.closest("details")) box.open = true;
    if (target) target.scrollIntoView();
  }

  function showMetric(name) {
    all("select.metric").forEach((select) => { select.value = name; });
    all(".metric-note").forEach((note) => { note.textContent = byId("overview-metric").selectedOptions[0].dataset.note; });
  }

  function table(name) {
    if (name in data.tables) return data.tables[name];
    const view = data.views[name];
    const lines = view.series.flatMap(([key]) => rowsOf(name, key)
      .filter((row) => view.columns.some((column) => row[column] !== null))
      .map((row) => [...key, row.period, row.provisional, ...view.columns.map((column) => row[column])]));
    return [[...view.keys, "period", "provisional", ...view.columns], ...lines];
  }

  function csvCell(value) {
    if (typeof value !== "string") return value ?? "";
    // A spreadsheet would run a cell that starts like a formula.
    return `"${value.replace(/^[=+\-@\t\r]/, "'$&").replaceAll('"', '""')}"`;
  }

  function download(name) {
    const text = table(name).map((line) => line.map(csvCell).join(",")).join("\r\n");
    const url = URL.createObjectURL(new Blob(["\ufeff", text, "\r\n"], { type: "text/csv" }));
    element("a", "", { href: url, download: `${data.corpus}-${name}.csv` }).click();
  }

  for (let first = 0; first < data.words.length; first += WORDS_PER_PAGE) {
    const last = Math.min(first + WORDS_PER_PAGE, data.words.length) - 1;
    byId("page").append(element("option", `${data.words[first]} … ${data.words[last]}`, { value: first / WORDS_PER_PAGE }));
  }
  byId("page-control").hidden = data.words.length <= WORDS_PER_PAGE;
  byId("page").onchange = () => drawFigures(byId("overview"));
  byId("bias").onchange = byId("reference").onchange = byId("drift-metric").onchange = showWord;
  byId("search").oninput = () => {
    word = (byId("search").value.trim() && matches()[0]) || word;
    showWord();
  };
  all("select.metric").forEach((select) => select.addEventListener("change", () => {
    showMetric(select.value);
    showWord();
    all("#overview, #world").forEach(drawFigures);
  }));
  all("[data-download]").forEach((button) => { button.onclick = () => download(button.dataset.download); });
  document.addEventListener("toggle", (event) => event.target.open && drawFigures(event.target), true);
  addEventListener("hashchange", followLink);

  showMetric(byId("metric").value);
  if (location.hash.startsWith("#word=")) followLink();
  drawFigures(document);
  showWord();
  followLink();
})();
