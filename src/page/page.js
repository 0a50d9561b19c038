// Draws one state of a trace at a time. Text from the spec reaches the page through `make` and `textContent` alone.

/** @typedef {[label: string | null, value: number]} Part A set's members have no label. */
/** @typedef {{action: string, picks: Part[], state: number[]}} Step */
/** @typedef {{heading: string, source: [string, string, string] | null, rows: Part[], causes: Reason[]}} Reason */
/** @typedef {{label: string | null, now: number, was: number, mark: "" | "changed" | "added" | "removed"}} Row */
/**
 * @typedef {object} Data
 * @property {string} title
 * @property {string[]} variables
 * @property {Step[]} steps
 * @property {number | null} loop The state that follows the last.
 * @property {Reason[]} reasons
 * @property {[text: string, parts: Part[]][]} values Equal values have one number.
 */

/** A value with a longer text starts out unfolded, if it changed or is a small variable. */
const SHORT = 60;
const SMALL = 12;
/** How many rows of one value are drawn before the reader asks for more. */
const BATCH = 100;

/** @param {string} id */
function element(id) {
  const found = document.getElementById(id);
  if (!found) throw new Error(`the page has no #${id}`);
  return found;
}

/** @type {Data} */
const data = JSON.parse(element("data").textContent ?? "");
const slider = /** @type {HTMLInputElement} */ (element("slider"));
const onlyChanges = /** @type {HTMLInputElement} */ (element("only-changes"));
const last = data.steps.length - 1;
/** What the reader folded or unfolded, by the labels that lead to it. @type {Map<string, boolean>} */
const unfolded = new Map();
let current = last;

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} className
 * @param {(Node | string)[]} children
 */
function make(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

/** @param {number} value */
const textOf = (value) => data.values[value]?.[0] ?? "";
/** @param {number} value */
const partsOf = (value) => data.values[value]?.[1] ?? [];

/**
 * Pairs parts by their labels, and members by their values.
 * @param {Part[]} parts
 * @param {Part[]} before
 * @returns {Row[]}
 */
function compare(parts, before = parts) {
  const old = new Map(before.map(([label, value]) => [label ?? value, value]));
  const kept = new Set(parts.map(([label, value]) => label ?? value));
  /** @type {Row[]} */
  const rows = parts.map(([label, now]) => {
    const was = before === parts ? now : old.get(label ?? now);
    return { label, now, was: was ?? now, mark: was === undefined ? "added" : was === now ? "" : "changed" };
  });
  for (const [label, was] of before) {
    if (!kept.has(label ?? was)) rows.push({ label, now: was, was, mark: "removed" });
  }
  return rows;
}

/**
 * Draws the first rows, and the first that changed, with a button for the others.
 * @param {Row[]} rows
 * @param {string[]} path
 */
function drawRows(rows, path, limit = BATCH) {
  const hidesSame = onlyChanges.checked && rows.some((row) => row.mark);
  const wanted = hidesSame ? rows.filter((row) => row.mark) : rows;
  let changes = 0;
  const shown = wanted.filter((row, index) => index < limit || (row.mark && changes++ < limit));
  const list = make("div", "");
  for (const row of shown) list.append(drawRow(row, path));
  if (shown.length < wanted.length) {
    const more = make("button", "", `Show more (${wanted.length - shown.length} hidden)`);
    more.addEventListener("click", () => list.replaceWith(drawRows(rows, path, limit * 10)));
    list.append(more);
  }
  return list;
}

/**
 * @param {Row} row
 * @param {string[]} outer
 * @returns {HTMLElement}
 */
function drawRow({ label, now, was, mark }, outer) {
  const [text, parts] = [textOf(now), partsOf(now)];
  const line = [make("span", `value ${mark}`, text)];
  if (label !== null) line.unshift(make("span", "label", `${label}: `));
  const isShort = text.length <= SHORT;
  if (mark === "changed" && (isShort || !parts.length)) line.push(make("span", "was", `  was ${textOf(was)}`));
  if (!parts.length) return make("div", "row", ...line);

  const path = [...outer, label ?? `#${now}`];
  const key = JSON.stringify(path);
  const summary = make("summary", "", ...line);
  const fold = make("details", "row", summary);
  const fill = () => fold.append(drawRows(compare(parts, partsOf(was)), path));
  fold.open = unfolded.get(key) ?? (!isShort && (mark === "changed" || (outer.length === 1 && parts.length <= SMALL)));
  if (fold.open) fill();
  summary.addEventListener("click", () => {
    unfolded.set(key, !fold.open);
    if (fold.childElementCount === 1) fill();
  });
  return fold;
}

/**
 * @param {Reason} reason
 * @returns {HTMLElement}
 */
function drawReason({ heading, source, rows, causes }) {
  const box = make("div", "reason", make("strong", "", heading));
  if (source) box.append(make("pre", "", source[0], make("mark", "", source[1]), source[2]));
  box.append(drawRows(compare(rows), [heading]), ...causes.map(drawReason));
  return box;
}

/**
 * @param {Step} step
 * @returns {Part[]}
 */
const variablesOf = (step) => step.state.map((value, index) => [data.variables[index] ?? "", value]);

const buttons = data.steps.map(({ action, picks }, index) => {
  const values = picks.length ? `(${picks.map(([, value]) => textOf(value)).join(", ")})` : "";
  const button = make("button", index >= (data.loop ?? Infinity) ? "looping" : "", `${index} ${action}${values}`);
  button.addEventListener("click", () => show(index));
  element("steps").append(button);
  return button;
});

/** @param {number} index */
function show(index) {
  const step = data.steps[index];
  if (!step) return;
  buttons[current]?.setAttribute("aria-current", "false");
  buttons[index]?.setAttribute("aria-current", "true");
  current = index;
  slider.value = String(index);
  element("place").textContent = `${index} of ${last}`;
  element("action").textContent = `State ${index}: ${step.action}`;
  element("picks").replaceChildren(drawRows(compare(step.picks), ["picks"]));
  element("loop").hidden = index < (data.loop ?? Infinity);
  element("why").hidden = index !== last;
  const rows = compare(variablesOf(step), variablesOf(data.steps[index - 1] ?? step));
  element("state").replaceChildren(drawRows(rows, ["state"], Infinity));
  buttons[index]?.scrollIntoView({ block: "nearest" });
}

const goBack = () => show(current - 1);
const goOn = () => show(current === last ? (data.loop ?? last) : current + 1);
const KEYS = new Map([
  ["ArrowLeft", goBack],
  ["ArrowRight", goOn],
  ["Home", () => show(0)],
  ["End", () => show(last)],
]);

document.addEventListener("keydown", (event) => {
  const move = event.altKey || event.ctrlKey || event.metaKey ? undefined : KEYS.get(event.key);
  if (!move) return;
  event.preventDefault();
  move();
});
element("previous").addEventListener("click", goBack);
element("next").addEventListener("click", goOn);
slider.addEventListener("input", () => show(slider.valueAsNumber));
onlyChanges.addEventListener("change", () => show(current));

document.title = data.title;
element("title").textContent = data.title;
element("loop").textContent = `In the loop: state ${last} leads back to state ${data.loop}, for ever.`;
element("why").append(...data.reasons.map(drawReason));
slider.max = String(Math.max(last, 0));
show(last);
