// The timeline's view: zooming, and choosing a span.

import { button, card, checkbox, fill, h, keyHelp, note, onKeys, widget } from "./dom.js";
import { counted, duration, exactly } from "./format.js";
import { AXIS_HEIGHT, LANE_HEIGHT, Lanes, endOfSpan, legend, spanAt } from "./lanes.js";
import { Scale } from "./scale.js";
import { spanDetails } from "./span.js";

const LANES_IN_VIEW = 14;
/** The narrowest window, in microseconds. */
const NARROWEST = 10;
const MOST_MARKS = 50;

class TimelineView {
  /** @param {Timeline} timeline @param {string} path */
  constructor(timeline, path) {
    this.timeline = timeline;
    this.path = path;
    this.lanes = new Lanes(timeline);
    this.range = h("span", { id: "range", class: "note" });
    this.details = h(
      "div",
      { id: "span", "aria-live": "polite" },
      note("Choose a span to see what the thread was doing."),
    );

    const rows = Math.min(timeline.lanes.length, LANES_IN_VIEW);
    const [spacer, { canvas }] = [h("div", ""), this.lanes];
    this.frame = widget("lanes", "Threads over time. Arrow keys choose a span.", canvas, spacer);
    this.frame.style.height = canvas.style.height = `${AXIS_HEIGHT + rows * LANE_HEIGHT}px`;
    spacer.style.height = `${(timeline.lanes.length - rows) * LANE_HEIGHT}px`;
    this.frame.addEventListener("scroll", () => {
      this.lanes.top = this.frame.scrollTop;
      this.lanes.draw();
    });
    this.followPointer();
    this.followKeys();
    this.showAll();
  }

  /** @param {number} from a place on the axis @param {number} length */
  show(from, length) {
    const { lanes } = this;
    const shown = Math.min(Math.max(length, NARROWEST), lanes.scale.length);
    lanes.from = Math.max(0, Math.min(from + (length - shown) / 2, lanes.scale.length - shown));
    lanes.to = lanes.from + shown;
    const [start, end] = [lanes.from, lanes.to].map((place) =>
      Math.min(lanes.scale.time(place), this.timeline.last),
    );
    this.range.textContent = `${duration(start, (end - start) / 100)} to ${duration(end, (end - start) / 100)}`;
    lanes.draw();
  }

  showAll() {
    this.show(0, this.lanes.scale.length);
  }

  /** @param {number} factor @param {number} [pivot] the place that stays put; by default, that of the choice */
  zoom(factor, pivot) {
    const { from, to } = this.lanes;
    const [start, end] = this.chosenPlaces() ?? [from, to];
    const fixed = pivot ?? (Math.min(Math.max(start, from), to) + Math.max(Math.min(end, to), from)) / 2;
    if (factor > 1 || to - from > NARROWEST) this.show(fixed - (fixed - from) * factor, (to - from) * factor);
  }

  /** @param {number} share of the window */
  pan(share) {
    const { from, to } = this.lanes;
    this.show(from + (to - from) * share, to - from);
  }

  chosenPlaces() {
    const { choice, scale } = this.lanes;
    const lane = choice && this.timeline.lanes[choice.lane];
    return (
      lane && [lane.spans[choice.span][0], endOfSpan(lane, choice.span)].map((time) => scale.place(time))
    );
  }

  zoomToChoice() {
    const [start, end] = this.chosenPlaces() ?? [this.lanes.from, this.lanes.to];
    this.show(start - (end - start) / 4, (end - start) * 1.5);
  }

  /** @param {number} row @param {number} span */
  choose(row, span) {
    const { lanes, frame } = this;
    if (!this.timeline.lanes[row]?.spans[span]) return;
    lanes.choice = { lane: row, span };
    frame.scrollTop = Math.min(
      Math.max(frame.scrollTop, (row + 1 - LANES_IN_VIEW) * LANE_HEIGHT),
      row * LANE_HEIGHT,
    );
    const [[start, end], length] = [this.chosenPlaces() ?? [0, 0], lanes.to - lanes.from];
    this.show(end < lanes.from || start > lanes.to ? start - length / 2 : lanes.from, length);
    fill(this.details, spanDetails(this.timeline, this.path, { lane: row, span }));
  }

  /** @param {number} row @param {number} time */
  chooseAt(row, time) {
    if (this.timeline.lanes[row]) this.choose(row, spanAt(this.timeline.lanes[row], time));
  }

  /** @param {number} rows @param {number} spans */
  step(rows, spans) {
    const { choice, scale, from } = this.lanes;
    if (!choice) this.chooseAt(0, scale.time(from));
    else if (spans) this.choose(choice.lane, choice.span + spans);
    else
      this.chooseAt(
        choice.lane + rows,
        Math.max(this.timeline.lanes[choice.lane].spans[choice.span][0], scale.time(from)),
      );
  }

  followKeys() {
    onKeys(this.frame, {
      ArrowLeft: () => this.step(0, -1),
      ArrowRight: () => this.step(0, 1),
      ArrowUp: () => this.step(-1, 0),
      ArrowDown: () => this.step(1, 0),
      "Shift+ArrowLeft": () => this.pan(-0.25),
      "Shift+ArrowRight": () => this.pan(0.25),
      "+": () => this.zoom(0.5),
      "=": () => this.zoom(0.5),
      "-": () => this.zoom(2),
      0: () => this.showAll(),
      Enter: () => this.zoomToChoice(),
    });
  }

  followPointer() {
    const { lanes } = this;
    const { canvas } = lanes;
    let dragged = 0;
    canvas.addEventListener("pointerdown", (event) => {
      dragged = 0;
      canvas.setPointerCapture(event.pointerId);
    });
    canvas.addEventListener("pointermove", (event) => {
      if (!canvas.hasPointerCapture(event.pointerId)) return;
      dragged += Math.abs(event.movementX);
      this.pan(-event.movementX / lanes.width);
    });
    canvas.addEventListener("click", ({ offsetX, offsetY }) => {
      if (dragged > 4 || offsetY < AXIS_HEIGHT) return;
      this.chooseAt(lanes.laneAt(offsetY), lanes.scale.time(lanes.placeAt(Math.max(offsetX, lanes.left))));
    });
    canvas.addEventListener("dblclick", () => this.zoomToChoice());
    canvas.addEventListener(
      "wheel",
      (event) => {
        const isSideways = Math.abs(event.deltaX) > Math.abs(event.deltaY);
        // With many threads, a plain wheel scrolls through them.
        if (!isSideways && !event.ctrlKey && this.timeline.lanes.length > LANES_IN_VIEW) return;
        event.preventDefault();
        if (isSideways) this.pan(event.deltaX / lanes.width);
        else this.zoom(Math.exp(event.deltaY / 300), lanes.placeAt(Math.max(event.offsetX, lanes.left)));
      },
      { passive: false },
    );
  }

  toolbar() {
    const { lanes, timeline } = this;
    const shortenGaps = (/** @type {boolean} */ isOn) => {
      lanes.scale = new Scale(timeline, isOn);
      this.showAll();
    };
    const showPassages = (/** @type {boolean} */ isOn) => {
      lanes.showsPassages = isOn;
      lanes.draw();
    };
    return h(
      "div",
      "toolbar",
      button("+", () => this.zoom(0.5), { id: "zoom-in", "aria-label": "Zoom in" }),
      button("−", () => this.zoom(2), { "aria-label": "Zoom out" }),
      button("Whole run", () => this.showAll()),
      this.range,
      h("span", "gap"),
      lanes.scale.shortened.length > 0 && checkbox("Shorten quiet stretches", shortenGaps),
      Boolean(timeline.passages?.total) && checkbox("Lock hand-overs", showPassages),
    );
  }

  marks() {
    const { marks, lanes } = this.timeline;
    const chip = (/** @type {Timeline["marks"][0]} */ { lane, time, trouble }) =>
      button(trouble.isException ? trouble.title : `${trouble.title}: ${lanes[lane].name}`, () =>
        this.chooseAt(lane, time),
      );
    return marks.length > 0 && h("div", "marks", ...marks.slice(0, MOST_MARKS).map(chip));
  }
}

/** @param {Timeline} timeline @param {RunData} run */
function remarks({ lanes, isAbridged, passages, grain, handOvers }, { summary }) {
  const threads = "lack" in summary ? 0 : summary.threads;
  const sentences = [
    `A recording runs one thread at a time; this one has ${counted(handOvers, "scheduling decision")}.`,
  ];
  if (isAbridged && threads > lanes.length)
    sentences.push(`${exactly(lanes.length)} of ${exactly(threads)} threads are shown.`);
  if (grain) sentences.push(`Spans shorter than ${duration(grain)} are merged.`);
  if (!passages)
    sentences.push("Lock hand-overs need the run's events: the call tree's view says how to get them.");
  else if (passages.total) {
    const shown =
      passages.total > passages.items.length ? `, of which ${exactly(passages.items.length)} are kept` : "";
    sentences.push(
      `Monitors passed between threads ${counted(passages.total, "time")}${shown}; times within a turn are estimates.`,
    );
  }
  return note(sentences.join(" "));
}

/** @param {Timeline} timeline @param {RunData} run */
export function timelineView(timeline, run) {
  const view = new TimelineView(timeline, run.path);
  const keys = keyHelp([
    ["← → ↑ ↓", "choose"],
    ["Enter", "zoom to it"],
    ["+ −", "or wheel: zoom"],
    ["Shift ← →", "or drag: pan"],
    ["0", "whole run"],
  ]);
  return [
    card("", view.toolbar(), view.frame, legend(), view.marks()),
    card("", view.details),
    keys,
    remarks(timeline, run),
  ];
}
