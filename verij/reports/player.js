"use strict";
// A model's text only ever goes into text nodes. The markup of scenes and charts comes escaped from verij.
const byId = (id) => document.getElementById(id);
const traces = JSON.parse(byId("data").textContent);
const PLOTTED = 6, ROWS = 11, FIELDS = 500, WIDTH = 1000, HEIGHT = 100, ZOOMED = 100;
let trace, step, timer, plots, plotted;

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}
const html = (name, attributes, ...children) => fill(document.createElement(name), attributes, children);
const svg = (name, attributes, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", name), attributes, children);
const last = () => trace.steps.length - 1;

// A step that fails leads to no state, so the one before it stays.
const stateOf = (number) => Math.min(number, trace.states - 1);

function textAt(column, number) {
  let low = 0, high = column.steps.length;
  while (low < high) {
    const middle = (low + high) >> 1;
    if (column.steps[middle] <= number) low = middle + 1;
    else high = middle;
  }
  return low ? column.texts[low - 1] : null;
}

const hasChanged = (column, number) => number > 0 && textAt(column, number) !== textAt(column, number - 1);

function showCode(line) {
  const found = line && byId(line[3]);
  byId("code").replaceChildren();
  byId("place").textContent = found ? line[2] : "Source";
  byId("place").removeAttribute("href");
  if (!found) return;
  byId("place").href = "#" + line[3];
  const siblings = found.parentNode.children, place = found.dataset.line - 1;
  for (let index = Math.max(place - 2, 0); index < Math.min(place + 3, siblings.length); index++) {
    const copy = siblings[index].cloneNode(true);
    copy.removeAttribute("id");
    copy.classList.toggle("here", index === place);
    byId("code").append(copy);
  }
}

function showStep() {
  const lines = trace.steps[step].map((place) => trace.lines[place]), remark = trace.remarks[step];
  byId("title").textContent = (step ? `Step ${step}` : "Initial state") + (remark ? ` (${remark})` : "");
  byId("lines").replaceChildren();
  for (const line of lines) {
    const [text, value, place, id] = line, row = html("div", {}, text);
    if (value) row.append(" = ", html("b", {}, value));
    if (place) row.append(html("a", id ? { href: "#" + id } : {}, place));
    if (id) row.onpointerenter = row.lastChild.onfocus = () => showCode(line);
    byId("lines").append(row);
  }
  if (!lines.length) byId("lines").append(html("span", { class: "faint" }, "no choices"));
  byId("ending").textContent = step === last() ? trace.ending : "";
  showCode(lines.find((line) => line[3] && !line[1]) ?? lines.find((line) => line[3]));
}

function fieldRow(column) {
  const now = textAt(column, step), isChanged = hasChanged(column, step), before = textAt(column, step - 1);
  const name = column.plots ? html("button", { "aria-pressed": trace.plotted.has(column) }, column.name) : column.name;
  if (column.plots) name.onclick = () => togglePlot(column);
  const kinds = [isChanged && "changed", now === null && "gone", trace.watches.includes(column) && "watch"];
  const old = isChanged && before !== null ? html("del", {}, before) : "";
  const cells = [html("td", {}, name), html("td", {}, html("span", {}, now ?? "removed"), old)];
  return html("tr", { class: kinds.filter(Boolean).join(" ") }, ...cells);
}

function showState() {
  // A list that was empty is not removed when its elements take its row.
  const isRemoved = (each) => hasChanged(each, step) && textAt(each, step - 1) !== "[]";
  const present = trace.columns.filter((each) => textAt(each, step) !== null || isRemoved(each));
  const isFirst = (each) => hasChanged(each, step) || trace.watches.includes(each);
  const shown = present.length <= FIELDS ? present
    : [...present.filter(isFirst), ...present.filter((each) => !isFirst(each))].slice(0, FIELDS);
  byId("fields").replaceChildren(...shown.map(fieldRow));
  const box = byId("fields").closest(".scrolling"), frame = box.getBoundingClientRect();
  const offsets = [...box.querySelectorAll(".changed")].map((each) => each.getBoundingClientRect().top - frame.top);
  if (offsets.length && !offsets.some((each) => each >= 0 && each < frame.height - 20)) box.scrollTop += offsets[0] - 40;
  const more = present.length - shown.length;
  if (more) byId("fields").append(html("tr", {}, html("td", { class: "faint" }, `and ${more} more; --log writes all`)));
}

function showRows() {
  const first = Math.max(Math.min(step - (ROWS >> 1), last() + 1 - ROWS), 0), body = html("tbody", {});
  for (let number = first; number <= Math.min(first + ROWS - 1, last()); number++) {
    const watches = trace.watches.map((each) =>
      html("td", hasChanged(each, number) ? { class: "changed" } : {}, number < trace.states ? textAt(each, number) : ""));
    const lines = trace.steps[number].map((place) => trace.lines[place].slice(0, 2).filter(Boolean).join(" = "));
    const cells = [html("td", {}, number), ...watches, html("td", {}, lines.join(", "))];
    body.append(html("tr", number === step ? { class: "current" } : {}, ...cells));
    body.lastChild.onclick = () => go(number);
  }
  const titles = ["step", ...trace.watches.map((each) => each.name), "choices"];
  byId("rows").replaceChildren(html("thead", {}, html("tr", {}, ...titles.map((each) => html("th", {}, each)))), body);
}

function showChart() {
  const chart = byId("chart"), band = byId("band");
  if (!band) return;
  const rows = [...chart.querySelectorAll(`[data-step="${step}"]`)].map((each) => Number(each.dataset.y));
  fill(band, { y: (rows[0] ?? 0) - 18, height: rows.length ? rows.at(-1) - rows[0] + 26 : 0 }, []);
  if (rows.length) chart.scrollTop = rows[0] - chart.clientHeight / 2;
}

// Of the values in one column of pixels, only the first, the extremes and the last are drawn.
function curve(column, values, x, y) {
  const parts = [];
  let isDrawing = false;
  for (let start = 0, end; start < values.length; start = end) {
    if (!Number.isFinite(values[start])) {
      [isDrawing, end] = [false, start + 1];
      continue;
    }
    const place = x(column.steps[start]);
    let low = values[start], high = low;
    for (end = start + 1; Number.isFinite(values[end]) && x(column.steps[end]) === place; end++) {
      [low, high] = [Math.min(low, values[end]), Math.max(high, values[end])];
    }
    parts.push(isDrawing ? `V${y(values[start])}` : `M${place} ${y(values[start])}`);
    if (end > start + 1) parts.push(`V${y(low)}V${y(high)}V${y(values[end - 1])}`);
    parts.push(`H${x(column.steps[end] ?? trace.states)}`);
    isDrawing = true;
  }
  return parts.join("");
}

// The steps that the plots span: all, or the page of them that holds the current one.
function span() {
  if (!byId("zoom").checked) return [0, last()];
  const first = step - (step % ZOOMED);
  return [first, Math.min(first + ZOOMED - 1, last())];
}

function part(column, first, final) {
  const later = column.steps.filter((each) => each > first && each <= final);
  return { steps: [first, ...later], texts: [first, ...later].map((each) => textAt(column, each)) };
}

function plot(whole) {
  const [first, final] = span(), column = part(whole, first, final), count = final - first + 1;
  const values = column.texts.map((text) => (text === "true" ? 1 : text === "false" ? 0 : Number(text ?? NaN)));
  const finite = values.filter(Number.isFinite), isTruth = column.texts.some((text) => /^(true|false)$/.test(text));
  const low = finite.reduce((a, b) => Math.min(a, b), Infinity), high = finite.reduce((a, b) => Math.max(a, b), -Infinity);
  const x = (number) => Math.round(((number - first) * WIDTH) / count);
  const y = (value) => (HEIGHT * (high > low ? 0.92 - (0.84 * (value - low)) / (high - low) : 0.5)).toFixed(1);
  const label = (value) => (isTruth ? Boolean(value) : Math.abs(value) < 1e7 && value % 1 === 0 ? value : Number(value.toPrecision(4)));
  const cursor = svg("line", { y2: HEIGHT }), value = html("b", {});
  const loop = trace.loop === null ? [] : [svg("rect", { x: Math.max(x(trace.loop), 0), width: WIDTH, height: HEIGHT })];
  const drawing = svg("svg", { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, preserveAspectRatio: "none" },
    ...loop, svg("path", { d: curve(column, values, x, y) }), cursor);
  drawing.onpointerdown = drawing.onpointermove = (event) => {
    const box = drawing.getBoundingClientRect();
    if (event.buttons) go(Math.min(first + Math.floor(((event.clientX - box.left) / box.width) * count), final));
  };
  const axis = (name, ends) => html("div", { class: `axis ${name}` }, ...ends.map((each) => html("span", {}, each)));
  const figure = html("figure", {}, html("figcaption", {}, whole.name, " = ", value),
    axis("y", finite.length ? [label(high), label(low)] : []), drawing, axis("x", [`step ${first}`, final]));
  const update = () => {
    fill(cursor, { x1: x(step + 0.5), x2: x(step + 0.5) }, []);
    value.textContent = textAt(whole, step) ?? "absent";
  };
  return { figure, update };
}

function drawPlots() {
  plotted = String(span());
  plots = trace.columns.filter((each) => trace.plotted.has(each)).map(plot);
  byId("plots").replaceChildren(...plots.map((each) => each.figure));
  byId("plots-panel").hidden = !plots.length;
}

function togglePlot(column) {
  if (!trace.plotted.delete(column)) trace.plotted.add(column);
  plotted = null;
  go(step);
}

function go(number) {
  step = Math.max(0, Math.min(Math.round(number) || 0, last()));
  byId("slider").value = byId("number").value = step;
  byId("first").disabled = byId("back").disabled = step === 0;
  byId("last").disabled = byId("next").disabled = step === last();
  if (trace.frame) {
    const marks = trace.scenes[trace.pictures[stateOf(step)]];
    byId("scene").firstChild.innerHTML = marks.map((place) => trace.marks[place]).join("");
  }
  showStep();
  showState();
  showRows();
  showChart();
  if (plotted !== String(span())) drawPlots();
  for (const each of plots) each.update();
}

function play(isOn) {
  clearInterval(timer);
  timer = isOn ? setInterval(advance, trace.steps.length > 200 ? 80 : 500) : null;
  byId("play").textContent = isOn ? "Pause" : "Play";
  if (isOn && step === last()) go(0);
}

function advance() {
  go(step === last() && trace.loop !== null ? trace.loop + 1 : step + 1);
  if (step === last() && trace.loop === null) play(false);
}

function choose(place) {
  trace = traces[place];
  play(false);
  const isConstant = (each) => each.steps.at(-1) === 0;
  trace.columns = [...trace.watches, ...trace.fields.filter((each) => !isConstant(each)), ...trace.fields.filter(isConstant)];
  const varies = (each) => each.plots && new Set(each.texts.filter((text) => text !== null)).size > 1;
  const watched = trace.watches.filter((each) => each.plots);
  trace.plotted ??= new Set(watched.length ? watched : trace.fields.filter(varies).slice(0, PLOTTED));
  byId("traces").value = place;
  byId("slider").max = byId("number").max = last();
  byId("total").textContent = ` of ${last()}`;
  byId("scene").innerHTML = trace.frame;
  byId("chart").innerHTML = trace.chart ?? "";
  byId("chart").firstChild?.append(svg("rect", { id: "band", width: "100%", fill: "#0b5cad", opacity: 0.1 }));
  byId("chart-title").textContent = trace.chartTitle ?? "";
  byId("scene-panel").hidden = !trace.frame;
  byId("chart-panel").hidden = !trace.chart;
  byId("code-panel").hidden = !trace.lines.some((line) => line[3]);
  byId("zooming").hidden = last() < ZOOMED;
  byId("zoom").checked = false;
  // As high as the longest step needs, so that nothing jumps.
  const most = trace.steps.reduce((count, each) => Math.max(count, each.length), 1);
  byId("lines").style.height = `${1.55 * Math.min(most, 14.5) + 0.2}em`;
  byId("fields").closest(".scrolling").style.minHeight = `${23.5 * Math.min(trace.columns.length + 1, 18)}px`;
  plotted = null;
  go(0);
}

const moves = { first: () => go(0), back: () => go(step - 1), next: () => go(step + 1), last: () => go(last()) };
for (const [name, move] of Object.entries(moves)) byId(name).onclick = move;
byId("zoom").onchange = () => go(step);
byId("play").onclick = () => play(!timer);
byId("slider").oninput = byId("number").onchange = (event) => go(Number(event.target.value));
byId("traces").disabled = traces.length === 1;
byId("traces").onchange = (event) => {
  choose(event.target.value);
  event.target.blur();
};
byId("chart").onclick = (event) => {
  const moment = event.target.closest("[data-step]");
  if (moment) go(Number(moment.dataset.step));
};
for (const link of document.querySelectorAll("[data-trace]")) {
  link.href = "#traces";
  link.onclick = () => choose(link.dataset.trace);
}
document.addEventListener("keydown", (event) => {
  const box = byId("traces").parentNode.getBoundingClientRect(), stride = event.shiftKey ? 10 : 1;
  const action = {
    ArrowLeft: () => go(step - stride), ArrowRight: () => go(step + stride),
    Home: moves.first, End: moves.last, " ": () => play(!timer),
  }[event.key];
  // Elsewhere on the page, and in a control that has its own use for a key, keys do what they always do.
  const isTaken = event.target.matches("#number, select") || (event.key === " " && event.target.matches("button, summary, #zoom"));
  const isAway = !event.key.startsWith("Arrow") && (box.bottom < 0 || box.top > innerHeight);
  if (!action || isTaken || isAway || event.altKey || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  action();
});
choose(0);
