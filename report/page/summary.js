// The first view: what ran, how it ended, and where to look next.

import { card, commandLine, fold, h, lacking, note } from "./dom.js";
import { findingHeading } from "./findings.js";
import { counted, duration, exactly, percent, roughly } from "./format.js";
import { AXIS_HEIGHT, LANE_HEIGHT, Lanes, legend } from "./lanes.js";

const PREVIEWED_LANES = 8;
const FIRST_FEW = 5;

/**
 * @param {Summary} summary
 * @returns {[text: string, tone: string]}
 */
export function verdict({ isDeadlocked, failed, isCut, status, uncaught }) {
  if (isDeadlocked) return ["deadlocked", "bad"];
  if (failed) return [`${counted(failed, "test")} failed`, "bad"];
  if (isCut) return ["cut short", "unsure"];
  if (status) return [`exit status ${status}`, "bad"];
  if (uncaught) return [counted(uncaught, "uncaught exception"), "bad"];
  return status === null ? ["ended", "unsure"] : ["exit status 0", "good"];
}

/** @param {RunData} run */
export function countFindings({ analyses }) {
  return analyses.reduce((sum, { findings }) => sum + findings.total, 0);
}

/** @param {RunData} run */
function tiles(run) {
  const { summary, timeline, methods, analyses } = run;
  const tile = (/** @type {string} */ view, /** @type {string} */ value, /** @type {string} */ label) =>
    h("a", { class: "card tile", href: `#${view}` }, h("strong", "", value), h("span", "note", label));
  const isKnown = countFindings(run) > 0 || analyses.some(({ outcome }) => outcome !== "not-run");
  return h(
    "div",
    "tiles",
    tile("timeline", "lack" in timeline ? "–" : duration(timeline.last), "recorded"),
    tile("timeline", "lack" in summary ? "–" : exactly(summary.threads), "threads"),
    tile("calls", "lack" in summary || summary.events === null ? "–" : roughly(summary.events), "events"),
    tile("methods", "lack" in methods ? "–" : percent(...methods.tally), "of methods reached"),
    tile(
      "findings",
      isKnown ? exactly(countFindings(run)) : "–",
      countFindings(run) === 1 ? "finding" : "findings",
    ),
  );
}

/** @param {Timeline} timeline */
function preview(timeline) {
  const { canvas } = new Lanes(timeline);
  canvas.style.height = `${AXIS_HEIGHT + Math.min(timeline.lanes.length, PREVIEWED_LANES) * LANE_HEIGHT}px`;
  return card(
    "Threads",
    h("a", { class: "lanes", href: "#timeline", "aria-label": "Open the timeline" }, canvas),
    legend(),
  );
}

/**
 * A list whose later items are folded away.
 * @template Item
 * @param {Listing<Item>} listing @param {(item: Item) => HTMLElement} row
 */
function firstFew({ total, items }, row) {
  const rest = () => [
    ...items.slice(FIRST_FEW).map(row),
    total > items.length && note("The rest did not fit."),
  ];
  const more = total > FIRST_FEW && fold("more", [`${exactly(total - FIRST_FEW)} more`], rest);
  return [...items.slice(0, FIRST_FEW).map(row), more];
}

/** @param {Summary} summary @param {RunData} run */
function troubles({ troubles: listing, isSerial }, { path, analyses }) {
  const row = (/** @type {Trouble} */ { title, detail, point }) =>
    h(
      "div",
      "entry",
      h("h3", "", title),
      h("span", "note", `at point ${point}`),
      detail && h("code", "", detail),
    );
  const findings = analyses.flatMap((analysis) => analysis.findings.items);
  const link = (/** @type {Finding} */ finding) =>
    h("a", { class: "entry", href: "#findings" }, ...findingHeading(finding));
  const canStop = isSerial && listing.items.some(({ isException }) => isException);
  return [
    listing.total > 0 &&
      card(
        "What went wrong",
        ...firstFew(listing, row),
        canStop && commandLine(`wiretap-tools replay ${path} --debug 5005 --stop-at failure`),
      ),
    findings.length > 0 && card("Findings", ...firstFew({ total: findings.length, items: findings }, link)),
  ];
}

/** @param {Summary} summary @param {string} version */
function facts(summary, version) {
  const { isCut, isHalted, status, passed, failed, untraced } = summary;
  const started = new Date(summary.started);
  const untracedRow = (/** @type {[string, string]} */ [what, why]) =>
    h("div", "", h("code", "", what), h("span", "note", ` ${why}`));
  /** @type {[string, ...import("./dom.js").Child[]][]} */
  const rows = [
    ["Command", h("code", "words", ...summary.command.split(/(?<= )/).map((word) => h("span", "", word)))],
    ["Directory", h("code", "", summary.directory)],
    ["JDK", summary.jvm],
    ["Started", Number.isNaN(started.getTime()) ? "unknown" : started.toUTCString()],
    [
      "Exit",
      isCut
        ? "none: the history was cut before the run ended"
        : `status ${status ?? "unknown"}${isHalted ? ", by Runtime.halt" : ""}`,
    ],
    ["Tests", passed + failed > 0 && `${exactly(passed)} passed, ${exactly(failed)} failed`],
    [
      "Threads",
      `${exactly(summary.threads)}, ${summary.isSerial ? `one at a time, with the seed ${summary.seed}` : "in parallel, so the run cannot be replayed"}`,
    ],
    [
      "Not traced",
      untraced.total
        ? "What the agent's options leave out, which is the JDK by default, and:"
        : "Only what the agent's options leave out, which is the JDK by default",
      ...firstFew(untraced, untracedRow),
    ],
    ["Recording", h("code", "", summary.recording), h("span", "note", ` shown by Wiretap ${version}`)],
  ];
  const shown = rows.filter(([, value]) => value);
  return card(
    "The run",
    h("dl", "", ...shown.flatMap(([label, ...value]) => [h("dt", "", label), h("dd", "", ...value)])),
  );
}

/** @param {RunData} run */
export function summaryView(run) {
  const { summary, timeline } = run;
  if ("lack" in summary) return [tiles(run), lacking(summary.lack)];
  return [
    tiles(run),
    ...troubles(summary, run),
    !("lack" in timeline) && preview(timeline),
    facts(summary, run.version),
  ];
}
