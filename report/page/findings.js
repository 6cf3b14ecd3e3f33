// The analyses' findings, each as an interleaving with a column for each thread.

import { card, commandLine, fold, h, note } from "./dom.js";
import { counted, exactly } from "./format.js";

/** How many findings of an analysis start unfolded. */
const OPEN_FINDINGS = 3;

/** @param {Excerpt} excerpt */
function sourceLines({ first, line, lines }) {
  const row = (/** @type {string} */ text, /** @type {number} */ index) =>
    h("span", first + index === line ? "here" : "", h("i", "", String(first + index)), `${text}\n`);
  return h("pre", "source", ...lines.map(row));
}

/** @param {Step} step @param {number} index @param {string} thread */
function stepCard({ text, place, source, stack, depth, position, isFault }, index, thread) {
  const frames = () => [...stack.map((frame) => h("code", "", frame)), depth > stack.length && note("…")];
  return h(
    "li",
    { class: isFault ? "step at-fault" : "step", "aria-label": thread },
    h(
      "div",
      "what",
      h("b", "", String(index + 1)),
      h("span", "", text),
      position && h("code", { class: "note", title: "Its position in the recorded run" }, `at ${position}`),
    ),
    source && sourceLines(source),
    depth > 1 ? fold("stack", [h("code", "", place ?? "")], frames) : place && h("code", "stack", place),
  );
}

/** @param {Finding} finding */
function interleaving({ columns, steps }) {
  // A step takes two rows, and the next may begin beside its second, which keeps the order and halves the height.
  const firstFree = columns.map(() => 2);
  let row = 1;
  const cards = steps.map((step, index) => {
    row = Math.max(row + 1, firstFree[step.column] ?? 0);
    firstFree[step.column] = row + 2;
    const element = stepCard(step, index, columns[step.column]);
    element.style.gridArea = `${row} / ${step.column + 1} / span 2`;
    return element;
  });
  const heads = columns.map((name, column) => {
    const head = h("li", "column", h("span", "", name));
    head.style.gridArea = `1 / ${column + 1} / ${row + 2}`;
    return head;
  });
  const list = h("ol", "interleaving", ...heads, ...cards);
  list.style.gridTemplate = `2.4rem / repeat(${Math.max(1, columns.length)}, minmax(19rem, 1fr))`;
  return list;
}

/** @param {Finding} finding */
export function findingHeading({ title, status }) {
  return [h("h3", "", title), status && h("span", "pill bad", status)];
}

/** @param {Finding} finding @param {number} index */
function findingCard(finding, index) {
  const { description, skippedSteps, steps, drawing, command, title } = finding;
  const content = () => [
    description && h("p", "", description),
    skippedSteps > 0 && note(`The first ${counted(skippedSteps, "step")} did not fit.`),
    steps.length > 0 && interleaving(finding),
    steps.some((step) => step.place) &&
      !steps.some((step) => step.source) &&
      note("The source was not found. To see its lines, give report --source-path."),
    // As an image, a drawing can run no script and fetch nothing.
    drawing &&
      h("img", {
        class: "drawing",
        alt: `A drawing of: ${title}`,
        src: `data:image/svg+xml,${encodeURIComponent(drawing)}`,
      }),
    command && commandLine(command),
  ];
  return fold("card finding", findingHeading(finding), content, index < OPEN_FINDINGS);
}

/** @param {Analysis} analysis */
function analysisSection({ title, command, outcome, reason, findings: { total, items } }) {
  const remark = {
    complete: total ? "" : "Nothing found.",
    undecided: `Not all of the run was decided: ${reason}`,
    "not-run": `Not run: ${reason}`,
  }[outcome];
  const rest =
    total > items.length
      ? `The page has room for ${exactly(items.length)} of the ${exactly(total)} findings.`
      : "";
  const needsCommand = outcome !== "complete" || rest;
  return h(
    "section",
    "analysis",
    h("h2", "", title, total > 0 && h("span", "count", exactly(total))),
    ...items.map(findingCard),
    (remark || rest) && card("", h("p", "", `${remark} ${rest}`), needsCommand && commandLine(command)),
  );
}

/** @param {Analysis[]} analyses */
export function findingsView(analyses) {
  return analyses.length ? analyses.map(analysisSection) : [card("", "Nothing found.")];
}
