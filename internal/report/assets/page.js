// Sorting tables, and redrawing a prediction as its slider moves.

/** @type {Record<string, number>} */
const UNITS = { ms: 1, s: 1e3, m: 6e4, h: 36e5, d: 864e5 };

/** Reads a number or a length of time as reports write them. @param {string} text */
function sizeOf(text) {
  const plain = text.replaceAll(",", "").replace(/ (to|\().*/, "");
  const size = [...plain.matchAll(/([\d.]+)(ms|[smhd]\b)?/g)].reduce((sum, [, number, unit]) => sum + Number(number) * (UNITS[unit] ?? 1), 0);
  return plain.startsWith("-") ? -size : size;
}

/** @param {HTMLTableCellElement} header */
function sortBy(header) {
  const table = /** @type {HTMLTableElement} */ (header.closest("table")), numeric = header.classList.contains("r");
  const order = header.ariaSort ?? (numeric ? "ascending" : "descending"), sign = order === "ascending" ? -1 : 1;
  const text = (/** @type {HTMLTableRowElement} */ row) => row.cells[header.cellIndex].textContent ?? "";
  for (const other of table.querySelectorAll("th")) other.ariaSort = null;
  header.ariaSort = sign > 0 ? "ascending" : "descending";
  table.tBodies[0].append(...[...table.tBodies[0].rows].sort((a, b) =>
    sign * (numeric ? sizeOf(text(a)) - sizeOf(text(b)) : text(a).localeCompare(text(b), "en", { numeric: true }))));
}

function enliven() {
  timelines.clear();
  for (const figure of document.querySelectorAll("figure")) if (figure.dataset.bars) openTimeline(figure);
  for (const header of document.querySelectorAll("th")) header.querySelector("button")?.addEventListener("click", () => sortBy(header));
}

/** @param {HTMLFormElement} form */
function followSlider(form) {
  const addressNow = () => `?${new URLSearchParams([...new FormData(form)].map(([name, value]) => [name, String(value)]))}`;
  const output = /** @type {HTMLOutputElement} */ (form.querySelector("output"));
  let busy = false;
  form.oninput = async () => {
    output.value = String(new FormData(form).get("threads"));
    if (busy) return;
    busy = true;
    try {
      // One request at a time, until the page has caught up with the slider.
      for (let address = ""; address !== addressNow();) {
        address = addressNow();
        const page = new DOMParser().parseFromString(await (await fetch(address)).text(), "text/html");
        const content = page.getElementById("content");
        // A busy server answers in plain text, and the next move of the slider may fare better.
        if (!content) throw new Error("no page");
        document.getElementById("content")?.replaceWith(content);
        history.replaceState(null, "", address);
        enliven();
      }
    } catch {
      output.value += " (the server did not answer, so this is not what is shown)";
    }
    busy = false;
  };
}

enliven();
for (const form of document.forms) followSlider(form);
