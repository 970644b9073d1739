// Each row of a table is a <tbody>, so that its examples move and hide with it.
const collator = new Intl.Collator(undefined, { numeric: true });

function sort(table, header) {
  const sign = header.ariaSort === "ascending" ? -1 : 1;
  for (const other of header.parentNode.cells) other.ariaSort = null;
  header.ariaSort = sign > 0 ? "ascending" : "descending";
  const text = (row) => row.rows[0].cells[header.cellIndex].textContent;
  const number = (row) => parseFloat(text(row).replaceAll(",", "").replace(/^<.*/, "0"));
  const byNumber = (a, b) => isNaN(number(a)) - isNaN(number(b)) || sign * (number(a) - number(b));
  const byText = (a, b) => sign * collator.compare(text(a), text(b));
  table.append(...[...table.tBodies].sort(header.classList.contains("n") ? byNumber : byText));
}

function search(table, query, output) {
  const rows = [...table.tBodies];
  const words = query.normalize().toLowerCase().split(/\s+/);
  for (const row of rows) {
    const text = [...row.rows[0].cells].map((cell) => cell.textContent.toLowerCase()).join(" ");
    row.hidden = !words.every((word) => text.includes(word));
  }
  output.value = `${rows.filter((row) => !row.hidden).length} of ${rows.length} rows`;
}

for (const block of document.querySelectorAll(".table")) {
  const table = block.querySelector("table");
  table.addEventListener("click", ({ target }) => {
    if (target.closest("thead th")) {
      sort(table, target.closest("th"));
    } else if (target.ariaExpanded) {
      const examples = target.closest("tbody").rows[1];
      examples.hidden = !examples.hidden;
      target.ariaExpanded = String(!examples.hidden);
    }
  });
  block.querySelector("input")?.addEventListener("input", ({ target }) => {
    search(table, target.value, block.querySelector("output"));
  });
}
