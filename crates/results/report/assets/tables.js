// On a narrow screen each row of a table becomes a card, in which every cell has its heading.

for (const table of document.querySelectorAll("table")) {
  const headings = [...table.tHead.rows[0].cells].map((cell) => cell.textContent);
  for (const cell of table.querySelectorAll("td")) cell.dataset.heading = headings[cell.cellIndex];
}
