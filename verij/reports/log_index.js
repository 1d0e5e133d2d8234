"use strict";
const WIDTH = 1100, HEIGHT = 220, LEFT = 56, BOTTOM = 22, TOP = 8;
const COLOURS = ["#0b5cad", "#d9730d", "#1a7f37", "#c4212b", "#6f42c1", "#8a5a00", "#c2409b", "#555", "#0e8a94"];
const rows = [...document.querySelectorAll("#logs tbody tr")];
const filters = [...document.querySelectorAll("#logs input")];

function matches(text, query) {
  const [, relation, operand] = query.trim().toLowerCase().match(/^(<=|>=|<|>|=|)\s*(.*)$/);
  const [a, b] = [text, operand].map(each => each.trim() ? Number(each) : NaN);
  if (!operand || !relation) return text.toLowerCase().includes(operand);
  return { "<": a < b, "<=": a <= b, ">": a > b, ">=": a >= b, "=": a === b || text.toLowerCase() === operand }[relation];
}

function filter() {
  for (const row of rows) row.hidden = !filters.every((box, at) => matches(row.cells[at].textContent, box.value));
  document.getElementById("shown").textContent = `${rows.filter(row => !row.hidden).length} of ${rows.length} shown.`;
}

function add(parent, name, attributes = {}, text = "") {
  const space = name === "svg" ? "http://www.w3.org/2000/svg" : parent.namespaceURI;
  const element = parent.appendChild(document.createElementNS(space, name));
  for (const [key, value] of Object.entries(attributes)) element.setAttribute(key, value);
  element.textContent = text;
  return element;
}

function axis(values, from, to) {
  const known = values.filter(each => each !== null);
  let [low, high] = known.length ? [Math.min(...known), Math.max(...known)] : [0, 1];
  if (low === high) [low, high] = [low - 1, high + 1];
  const unit = 10 ** Math.floor(Math.log10((high - low) / 6));
  const step = unit * [1, 2, 5, 10].find(each => (high - low) / (unit * each) <= 7);
  const ticks = [...Array(8).keys()].map(at => +((Math.ceil(low / step) + at) * step).toPrecision(12));
  return { ticks: ticks.filter(each => each <= high), place: value => from + (value - low) / (high - low) * (to - from) };
}

function plot(name, curves, timeName, time, view, redraw) {
  const figure = add(document.getElementById("plots"), "figure");
  const caption = add(figure, "h3", {}, `${name} over ${timeName}`);
  const svg = add(figure, "svg", { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": name });
  const inView = [...time.keys()].filter(at => at >= view.first && at <= view.last && time[at] !== null);
  const shown = curves.filter(([car]) => !view.hidden.has(car));
  const x = axis(inView.map(at => time[at]), LEFT, WIDTH - 16);
  const ends = shown.flatMap(([, values]) => {
    const known = inView.map(at => values[at]).filter(each => each !== null);
    return known.length ? [Math.min(...known), Math.max(...known)] : [];
  });
  const y = axis(ends, HEIGHT - BOTTOM, TOP);
  for (const tick of x.ticks) add(svg, "text", { x: x.place(tick), y: HEIGHT - 4, "text-anchor": "middle" }, tick);
  for (const tick of y.ticks) {
    add(svg, "path", { d: `M${LEFT} ${y.place(tick)}H${WIDTH}`, stroke: "#e4e8ec" });
    add(svg, "text", { x: LEFT - 6, y: y.place(tick) + 4, "text-anchor": "end" }, tick);
  }
  for (const [car, values] of shown) {
    const d = inView.map((at, place) => values[at] === null ? "" :
      `${place && values[inView[place - 1]] !== null ? "L" : "M"}${x.place(time[at])} ${y.place(values[at])}`).join("");
    add(svg, "path", { d, class: "curve", fill: "none", stroke: COLOURS[car % COLOURS.length], "stroke-width": 1.4 });
  }
  const cursor = add(svg, "path", { stroke: "#888" });
  const legend = curves.map(([car]) => {
    const button = add(figure, "button", { "aria-pressed": !view.hidden.has(car) }, `car ${car}`);
    button.style.color = COLOURS[car % COLOURS.length];
    button.onclick = () => { view.hidden.delete(car) || view.hidden.add(car); redraw(); };
    return button;
  });
  const nearest = event => {
    const box = svg.getBoundingClientRect(), wanted = (event.clientX - box.left) / box.width * WIDTH;
    const miss = at => Math.abs(x.place(time[at]) - wanted);
    return inView.reduce((best, at) => miss(at) < miss(best) ? at : best, inView[0]);
  };
  let start;
  svg.onmousemove = event => {
    const at = nearest(event);
    cursor.setAttribute("d", [at, start ?? at].map(each => `M${x.place(time[each])} 0V${HEIGHT - BOTTOM}`).join(""));
    caption.textContent = `${name} at ${timeName} ${time[at]}`;
    curves.forEach(([car, values], place) => legend[place].textContent = `car ${car}: ${values[at] ?? "empty"}`);
  };
  svg.onmousedown = event => { start = nearest(event); };
  svg.onmouseup = event => {
    const from = start, to = nearest(event);
    start = undefined;
    if (Math.abs(to - from) > 1) redraw({ first: Math.min(from, to), last: Math.max(from, to) });
  };
  svg.ondblclick = () => redraw({ first: 0, last: Infinity });
}

function pick(row) {
  for (const each of rows) each.classList.toggle("picked", each === row);
  const [timeName, time, quantities] = JSON.parse(row.dataset.plots);
  const view = { first: 0, last: Infinity, hidden: new Set() };
  const redraw = change => {
    Object.assign(view, change);
    document.getElementById("plots").replaceChildren();
    for (const [name, curves] of Object.entries(quantities)) plot(name, curves, timeName, time, view, redraw);
  };
  document.getElementById("picked").textContent =
    `${row.cells[0].textContent}. Drag to zoom in, double-click to zoom out, and click a car to hide it.`;
  redraw();
}

for (const box of filters) box.oninput = filter;
for (const row of rows) {
  row.onclick = () => pick(row);
  row.onkeydown = event => { if (event.key === "Enter") pick(row); };
}
filter();
pick(rows[0]);
