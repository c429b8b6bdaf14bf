
// Choosing a cell of the output, by pointer or arrow keys, shows its writer and its inputs. It builds only text nodes.
const output = document.getElementById("output");
const MAX_SIDE = 36;
const MAX_NAMED = 6;
const USES = {
    both: {glyph: "✓", style: "good", meaning: "read and needed"},
    extra: {glyph: "x", style: "error", meaning: "read, but not needed"},
    missed: {glyph: "○", style: "warning", meaning: "needed, but not read"},
    read: {glyph: "•", style: "note", meaning: "read"},
    needed: {glyph: "○", style: "note", meaning: "needed"},
};

function add(parent, tag, text = "", style = "") {
    const element = parent.appendChild(document.createElement(tag));
    element.textContent = text;
    if (style) element.className = style;
    return element;
}

// For each input, a map from an element's index to its use. The cell lists them as "input:index".
function usesOf(cell, inputs) {
    const [read, needed] = [cell.dataset.read, cell.dataset.needed].map(
        list => list === undefined ? null : new Set(list.split(" ").filter(Boolean)));
    const uses = inputs.map(() => new Map());
    for (const key of new Set([...read ?? [], ...needed ?? []])) {
        const [input, index] = key.split(":").map(Number);
        const use = !needed ? "read" : !read ? "needed" : !needed.has(key) ? "extra" : read.has(key) ? "both" : "missed";
        uses[input]?.set(index, use);
    }
    return uses;
}

function inside(input, index) {
    return index >= 0 && index < input.rows * input.cols;
}

function elementName(input, index) {
    return inside(input, index) ? `${input.name}[${Math.floor(index / input.cols)}][${index % input.cols}]`
                                : `${input.name}[${index}] (outside ${input.name})`;
}

function shownRange(first, size) {
    const count = Math.min(size, MAX_SIDE);
    const start = first < count ? 0 : Math.min(first, size - count);
    return Array.from({length: count}, (_, i) => start + i);
}

function drawInput(parent, input, uses) {
    const used = [...uses.keys()].filter(index => inside(input, index));
    const first = used.find(index => uses.get(index) !== "both") ?? used[0] ?? 0;
    const rows = shownRange(Math.floor(first / input.cols), input.rows);
    const cols = shownRange(first % input.cols, input.cols);
    const table = add(add(parent, "div", "", "scroll"), "table", "", "matrix");
    const partial = rows.length < input.rows || cols.length < input.cols;
    add(table, "caption", `${input.name} (${input.rows} × ${input.cols}${partial ? ", in part" : ""})`);
    const head = add(table, "tr");
    for (const col of ["", ...cols]) add(head, "th", col);
    for (const row of rows) {
        const line = add(table, "tr");
        add(line, "th", row);
        for (const col of cols) {
            const use = USES[uses.get(row * input.cols + col)];
            add(line, "td", use?.glyph, use?.style);
        }
    }
}

function listUses(parent, inputs, uses) {
    for (const [name, use] of Object.entries(USES)) {
        const elements = inputs.flatMap(
            (input, i) => [...uses[i]].filter(([, each]) => each === name).map(([index]) => elementName(input, index)));
        if (!elements.length) continue;
        const line = add(parent, "p");
        const more = elements.length - MAX_NAMED;
        add(line, "span", use.glyph, `key ${use.style}`);
        line.append(` ${use.meaning}: ${elements.slice(0, MAX_NAMED).join(", ")}${more > 0 ? ` and ${more} more` : ""}`);
    }
}

function choose(cell) {
    for (const chosen of output.querySelectorAll("[aria-selected=true]")) {
        chosen.removeAttribute("aria-selected");
        chosen.tabIndex = -1;
    }
    cell.setAttribute("aria-selected", "true");
    cell.tabIndex = 0;

    const inputs = JSON.parse(output.dataset.inputs);
    const uses = usesOf(cell, inputs);
    const [words, drawings] = ["chosen", "inputs"].map(id => document.getElementById(id));
    words.replaceChildren();
    drawings.replaceChildren();
    add(words, "h3", cell.title);
    if (cell.dataset.writer) add(words, "p", cell.dataset.writer);
    listUses(words, inputs, uses);
    inputs.forEach((input, i) => uses[i].size && drawInput(drawings, input, uses[i]));
}

function neighbour(cell, key) {
    const row = cell.parentElement;
    return {
        ArrowLeft: cell.previousElementSibling,
        ArrowRight: cell.nextElementSibling,
        ArrowUp: row.previousElementSibling?.cells[cell.cellIndex],
        ArrowDown: row.nextElementSibling?.cells[cell.cellIndex],
        Home: row.cells[1],
        End: row.lastElementChild,
    }[key];
}

if (output) {
    output.addEventListener("click", event => event.target.matches("td") && choose(event.target));
    output.addEventListener("keydown", event => {
        const next = event.target.matches("td") && neighbour(event.target, event.key);
        if (!next?.matches?.("td")) return;
        event.preventDefault();
        choose(next);
        next.focus();
    });
    choose(output.querySelector("[aria-selected=true]"));
}
