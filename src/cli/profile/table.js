// Sorts and filters the table. Each of its bodies is a region, and then the constructs inside it.
"use strict";

const table = document.querySelector("#constructs table");
const bodies = [...table.tBodies];
const filter = document.getElementById("filter");

function compareCells(a, b) {
    if ("value" in a.dataset) return a.dataset.value - b.dataset.value;
    return a.textContent.localeCompare(b.textContent, "en", { numeric: true });
}

// Figures are first sorted from the largest, and names from A. A second click turns the order.
function sortBy(heading) {
    const column = heading.cellIndex;
    const before = heading.getAttribute("aria-sort");
    const ascends = before ? before === "descending" : column < 2;
    for (const other of heading.parentNode.cells) other.removeAttribute("aria-sort");
    heading.setAttribute("aria-sort", ascends ? "ascending" : "descending");
    const compare = (a, b) => (ascends ? 1 : -1) * compareCells(a.cells[column], b.cells[column]);
    for (const body of bodies) body.append(...[...body.rows].slice(1).sort(compare));
    table.append(...bodies.sort((a, b) => compare(a.rows[0], b.rows[0])));
}

// A row stays if it has every word, or its region has. A region stays for any row inside it.
function applyFilter() {
    const words = filter.value.toLowerCase().split(/\s+/);
    const matches = (row) => {
        const name = row.querySelector("summary");
        const text = `${name.title} ${name.textContent} ${row.cells[1].textContent}`;
        return words.every((word) => text.toLowerCase().includes(word));
    };
    for (const body of bodies) {
        const [region, ...inside] = body.rows;
        for (const row of inside) row.hidden = !matches(region) && !matches(row);
        region.hidden = !matches(region) && inside.every((row) => row.hidden);
    }
    const rows = bodies.flatMap((body) => [...body.rows]);
    const shown = rows.filter((row) => !row.hidden).length;
    document.getElementById("count").textContent =
        `${shown} of ${rows.length} rows. Click a heading to sort, or a name for all of it.`;
}

for (const heading of table.tHead.rows[0].cells) heading.onclick = () => sortBy(heading);
table.tHead.rows[0].cells[3].setAttribute("aria-sort", "descending");
filter.oninput = applyFilter;
applyFilter();

