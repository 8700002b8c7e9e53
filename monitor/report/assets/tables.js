// The views, unpacked when first needed. Words go into Maps and textContent, never into keys or markup.
const byId = (id) => document.getElementById(id);
const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const data = JSON.parse(byId("data").textContent);
const unpacked = new Map();
// The tables come after this script, so that the first charts need not wait for them.
const parsed = new Promise((resume) => addEventListener("DOMContentLoaded", resume));

function element(tag, text, attributes = {}) {
  const made = document.createElement(tag);
  made.textContent = text;
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  return made;
}

function columnsOf(view) {
  if (!unpacked.has(view)) unpacked.set(view, unpack(view));
  return unpacked.get(view);
}

async function unpack(view) {
  await parsed;
  const text = atob(byId(`view-${view}`).textContent);
  const bytes = new Uint8Array(text.length).map((_, at) => text.charCodeAt(at));
  return new Response(new Response(bytes).body.pipeThrough(new DecompressionStream("deflate"))).json();
}

const cellAt = (column, at) => (column.levels ? column.levels[column.cells[at]] ?? null : column.cells[at]);

// The rows that have these values. null is NULL, and an array is any of its values.
async function select(view, where) {
  const columns = await columnsOf(view);
  let places = columns[0].cells.map((_, at) => at);
  for (const [name, value] of Object.entries(where)) {
    const column = columns.find((each) => each.name === name);
    const wanted = new Set([value].flat());
    places = places.filter((at) => wanted.has(cellAt(column, at)));
  }
  return places.map((at) => Object.fromEntries(columns.map((column) => [column.name, cellAt(column, at)])));
}

function grouped(rows, name) {
  const groups = new Map();
  for (const row of rows) {
    if (!groups.has(row[name])) groups.set(row[name], []);
    groups.get(row[name]).push(row);
  }
  return groups;
}

// A row for every period, so that a line breaks where it has no value.
function byPeriod(rows = []) {
  const found = grouped(rows, "period");
  return data.periods.map((period) => {
    const row = found.get(period.period)?.[0];
    return { value: null, ...row, said: data.statuses[row?.status] || "", ...period };
  });
}

const placeOf = (period) => data.periods.findIndex((each) => each.period === period);
