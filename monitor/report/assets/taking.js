// What a reader takes away: pictures, tables, links and citations.
const SAVED_WIDTH = 720;
const LINE_LENGTH = 85;

function save(name, blob) {
  const stem = `${data.corpus}-${name}`.replace(/[^\p{L}\p{N}.]+/gu, "-");
  element("a", "", { href: URL.createObjectURL(blob), download: stem }).click();
}

const wrapped = (text, length) => text.match(new RegExp(`\\S.{0,${length}}(?=\\s|$)|\\S+`, "g")) || [];

async function saveChart(button) {
  const box = button.closest("figure");
  const target = box.querySelector("[data-chart]");
  if (!drawn.get(target)?.result) await draw(target);
  const title = target.getAttribute("aria-label");
  const spec = specOf(drawn.get(target).figure, SAVED_WIDTH);
  const lines = [box.querySelector("figcaption").textContent, `Source: ${data.source}`].flatMap((text) => wrapped(text, 1.4 * LINE_LENGTH | 0));
  spec.title = { text: wrapped(title, LINE_LENGTH), subtitle: lines, fontSize: 15, subtitleFontSize: 11, offset: 14 };
  const result = await vegaEmbed(element("div", ""), spec, EMBEDDING);
  const name = `${title.slice(0, 80).replaceAll(".", "")}.${button.dataset.save}`;
  if (button.dataset.save === "svg") save(name, new Blob([await result.view.toSVG()], { type: "image/svg+xml" }));
  else (await result.view.toCanvas(3)).toBlob((blob) => save(name, blob));
  result.finalize();
}

function csvCell(value) {
  if (typeof value !== "string") return value ?? "";
  // A spreadsheet would run a cell that starts like a formula.
  return `"${value.replace(/^[=+\-@\t\r]/, "'$&").replaceAll('"', '""')}"`;
}

async function saveTable(button) {
  const columns = await columnsOf(button.dataset.view);
  const lines = [columns.map((column) => column.name), ...columns[0].cells.map((_, at) => columns.map((column) => cellAt(column, at)))];
  const text = lines.map((line) => line.map(csvCell).join(",")).join("\r\n");
  save(`${button.dataset.download}.csv`, new Blob(["\ufeff", text, "\r\n"], { type: "text/csv" }));
}

// The text is shown too, since a browser may refuse the clipboard.
async function copy(button) {
  const card = button.closest(".card");
  const link = card && `${location.href.split("#")[0]}#at=${card.id}`;
  const text = {
    link: () => link,
    citation: () => `“${card.querySelector(".headline").textContent}” (${card.dataset.course}). ${data.source} Finding ${card.dataset.finding}. ${link}`,
    method: () => all("#method-text p").map((paragraph) => paragraph.textContent).join("\n\n"),
  }[button.dataset.copy]();
  const said = await Promise.resolve().then(() => navigator.clipboard.writeText(text)).then(() => "Copied:", () => "Copy this:");
  const hint = card && location.protocol === "file:" ? " (This report is a file: others need a copy, and the part from # on.)" : "";
  button.parentElement.querySelector("output").textContent = `${said} ${text}${hint}`;
}

document.addEventListener("click", ({ target }) => {
  const action = target.matches("[data-save]") ? saveChart : target.matches("[data-download]") ? saveTable : target.matches("[data-copy]") && copy;
  if (action) action(target).catch(console.error);
});

let openedToPrint = [];
addEventListener("beforeprint", () => {
  openedToPrint = all("details.printed:not([open])");
  openedToPrint.forEach((box) => { box.open = true; });
  drawAtOnce(document);
});
addEventListener("afterprint", () => openedToPrint.splice(0).forEach((box) => { box.open = false; }));
