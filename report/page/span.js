// What a thread did in one span of the timeline.

import { commandLine, h } from "./dom.js";
import { duration } from "./format.js";
import { RUNNING, STATES, endOfSpan } from "./lanes.js";

const MOST_LISTED = 6;

/**
 * The point at which the span's stacks are best seen, or null for the end of the run.
 * @param {Lane} lane @param {number} index
 */
function tellingPoint({ spans }, index) {
  const [[, state, point], next] = [spans[index], spans.at(index + 1)?.[2]];
  if (state === RUNNING) return Math.ceil((point + (next ?? point)) / 2);
  // A thread that stands still is best seen at the next point, once it has stopped.
  return next === undefined ? null : Math.min(point + 1, next);
}

/** @param {Timeline} timeline @param {Passage[]} taken */
function monitorList({ lanes, places }, taken) {
  const item = (/** @type {Passage} */ [from, , , , object, site]) =>
    h(
      "li",
      "",
      `Gets the monitor of #${object} from ${lanes[from].name}`,
      site !== null && h("code", "", places[site]),
    );
  const more = taken.length > MOST_LISTED && h("li", "note", "and more");
  return h("ul", "", ...taken.slice(0, MOST_LISTED).map(item), more);
}

/** @param {Timeline} timeline @param {string} path @param {import("./lanes.js").Choice} choice */
export function spanDetails(timeline, path, { lane: row, span }) {
  const { lanes, places, passages, marks, last } = timeline;
  const lane = lanes[row];
  const [[start, state, point, place, running], end] = [lane.spans[span], endOfSpan(lane, span)];
  const doing =
    running === null ? STATES[state] : `running ${running}% of the time, else mostly ${STATES[state]}`;
  const length = end > last ? "until the history ends" : `for ${duration(end - start)}`;
  const troubles = marks.filter(({ lane, time }) => lane === row && time >= start && time <= end);
  const taken = passages?.items.filter(([, , to, time]) => to === row && time >= start && time < end) ?? [];
  const at = tellingPoint(lane, span);
  return [
    h("h3", "", h("i", `swatch state-${state}`), `${lane.name}: ${doing}`),
    h(
      "p",
      "",
      `Thread t${lane.thread}, from ${duration(start, (end - start) / 10)} ${length}, at point ${point}.`,
      place !== null && h("code", "", places[place]),
    ),
    ...troubles
      .slice(0, MOST_LISTED)
      .map(({ trouble }) => h("p", "fault", `${trouble.title}: ${trouble.detail}`)),
    taken.length > 0 && monitorList(timeline, taken),
    commandLine(`wiretap-tools stack ${path}${at === null ? "" : ` --at ${at}`}`),
  ];
}
