// Fills the Altair templates with rows, one chart at a time, so that the page answers while they come.
const PANEL_WIDTH = 240;
// Vega warns of every layer with no rows, such as the rings of a word that never changed.
const EMBEDDING = { renderer: "svg", actions: false, logLevel: 1 };
const waiting = new Set();
const drawn = new WeakMap();
let busy = 0;
let drawing = false;

async function whileBusy(work) {
  document.body.dataset.drawing = "yes";
  busy += 1;
  await work().catch(console.error);
  busy -= 1;
  if (!busy) document.body.dataset.drawing = "no";
}

const isShown = (target) => !target.closest("details:not([open]), [hidden]");

function drawFigures(root, again = true) {
  all("[data-chart]", root).filter(isShown).forEach((target) => (again || !drawn.has(target)) && waiting.add(target));
  if (drawing) return;
  drawing = true;
  whileBusy(async () => {
    for (const target of waiting) {
      await new Promise((resume) => setTimeout(resume));
      if (waiting.delete(target)) await draw(target).catch(console.error);
    }
    drawing = false;
  });
}

// With no pause between them, since a browser prints as soon as the page has nothing more to do.
function drawAtOnce(root) {
  for (const target of all("[data-chart]", root).filter(isShown)) {
    if (waiting.delete(target) || !target.querySelector("svg")) draw(target).catch(console.error);
  }
}

function specOf(figure, width) {
  const spec = structuredClone(data.specs[figure.spec]);
  spec.data = { values: figure.rows.map((row) => ({ ...row })) };
  if (spec.facet) {
    spec.columns = Math.max(1, Math.min(Math.floor(width / PANEL_WIDTH), grouped(figure.rows, "panel").size));
    spec.spec.width = (width - 20) / spec.columns - 45;
  } else {
    Object.assign(spec, { width, autosize: { type: "fit-x", contains: "padding" } });
    if (typeof spec.height === "object") spec.height = spec.height.step * grouped(figure.rows, "word").size;
  }
  if (figure.parameter) spec.params[0].value = figure.parameter;
  return spec;
}

async function draw(target) {
  const asked = JSON.parse(target.dataset.chart);
  const figure = await FIGURES[asked.kind](asked);
  const box = target.closest("figure");
  drawn.get(target)?.result?.finalize();
  drawn.set(target, { figure, width: target.clientWidth });
  if (figure.caption) box.querySelector("figcaption").textContent = figure.caption;
  if (figure.title) target.setAttribute("aria-label", figure.title);
  const empty = !figure.rows.length || figure.rows.every((row) => row.value === null);
  box.classList.toggle("empty", empty);
  if (empty) {
    const reason = figure.rows.map((row) => row.said).filter(Boolean).at(-1);
    return target.replaceChildren(`Nothing to draw: ${figure.lack || reason || "too little text"}.`);
  }
  const holder = element("div", "", { style: "display: block", "aria-hidden": "true" });
  target.replaceChildren(holder);
  const result = await vegaEmbed(holder, specOf(figure, target.clientWidth), EMBEDDING);
  drawn.get(target).result = result;
  if (figure.spec !== "context" && !figure.choose) thinLabels(holder);
  if (figure.choose) result.view.addEventListener("click", (_, item) => item?.datum?.word && figure.choose(item.datum));
}

// The last drawn matter most. A hidden label's point keeps its tooltip.
function thinLabels(holder) {
  const kept = [];
  for (const label of all(".role-mark text", holder).reverse()) {
    const box = label.getBoundingClientRect();
    const meets = (other) => box.left < other.right && other.left < box.right && box.top < other.bottom && other.top < box.bottom;
    if (kept.some(meets)) label.remove();
    else kept.push(box);
  }
}

let resizing;
addEventListener("resize", () => {
  clearTimeout(resizing);
  resizing = setTimeout(() => {
    all("[data-chart]").forEach((target) => drawn.get(target)?.width === target.clientWidth || drawn.delete(target));
    drawFigures(document, false);
  }, 200);
});
