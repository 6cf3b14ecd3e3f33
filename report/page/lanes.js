// Draws a window of the timeline on a canvas, a lane for each thread.

import { h } from "./dom.js";
import { duration } from "./format.js";
import { Scale, partition } from "./scale.js";

/** By their numbers in the data. */
export const STATES = ["running", "ready", "blocked", "waiting", "sleeping", "in a system call"];
export const RUNNING = STATES.indexOf("running");
const BLOCKED = STATES.indexOf("blocked");
export const AXIS_HEIGHT = 26;
export const LANE_HEIGHT = 32;
const BAR_HEIGHT = 20;
const RIGHT_MARGIN = 12;
const TICK_DISTANCE = 90;
const LONGEST_ARROW = 60;
/** More arrows than this would hide the lanes. */
const MOST_ARROWS = 250;
const FILE_AND_LINE = /[^(]*(?=\)$)/;
/** The style sheet's variables that the canvas uses, beside those of the states. */
const COLOURS = ["text", "faint", "line", "card", "inset", "accent", "fault", "on-state"];

/** @typedef {{ lane: number, span: number }} Choice */

/**
 * @param {Lane} lane
 * @param {number} index
 */
export function endOfSpan(lane, index) {
  return lane.spans[index + 1]?.[0] ?? lane.end;
}

/**
 * The index of the span at this time, or of the nearest.
 * @param {Lane} lane
 * @param {number} time
 */
export function spanAt(lane, time) {
  return Math.max(0, partition(lane.spans, (span) => span[0] <= time) - 1);
}

export function legend() {
  const swatches = STATES.map((state, index) => h("span", "", h("i", `swatch state-${index}`), state));
  return h("div", "legend", ...swatches);
}

export class Lanes {
  /** @param {Timeline} timeline */
  constructor(timeline) {
    this.timeline = timeline;
    this.canvas = h("canvas", "");
    this.pen = /** @type {CanvasRenderingContext2D} */ (this.canvas.getContext("2d"));
    this.scale = new Scale(timeline, true);
    /** The window, as places on the axis. */
    this.from = 0;
    this.to = this.scale.length;
    /** How far the lanes are scrolled, in pixels. */
    this.top = 0;
    this.showsPassages = true;
    /** @type {Choice | null} */
    this.choice = null;
    /** @type {Record<string, string>} */
    this.colours = {};
    /** The lanes' left edge and width, in pixels. */
    this.left = 0;
    this.width = 1;
    new ResizeObserver(() => this.draw()).observe(this.canvas);
    addEventListener("themechange", () => this.draw());
  }

  /** @param {number} time */
  x(time) {
    return this.left + ((this.scale.place(time) - this.from) / (this.to - this.from)) * this.width;
  }

  /** @param {number} x */
  placeAt(x) {
    return this.from + ((x - this.left) / this.width) * (this.to - this.from);
  }

  /** @param {number} lane @returns its middle */
  y(lane) {
    return AXIS_HEIGHT + (lane + 0.5) * LANE_HEIGHT - this.top;
  }

  /** @param {number} y */
  laneAt(y) {
    return Math.floor((y + this.top - AXIS_HEIGHT) / LANE_HEIGHT);
  }

  draw() {
    const { canvas, pen } = this;
    const [width, height] = [canvas.clientWidth, canvas.clientHeight];
    if (!width) return;
    [canvas.width, canvas.height] = [
      Math.round(width * devicePixelRatio),
      Math.round(height * devicePixelRatio),
    ];
    pen.scale(devicePixelRatio, devicePixelRatio);
    const style = getComputedStyle(canvas);
    for (const name of COLOURS) this.colours[name] = style.getPropertyValue(`--${name}`);
    for (const state of STATES.keys()) this.colours[state] = style.getPropertyValue(`--state-${state}`);
    pen.font = `12px ${style.fontFamily}`;
    pen.textBaseline = "middle";
    this.left = Math.min(150, Math.round(width / 4));
    this.width = width - this.left - RIGHT_MARGIN;

    const first = this.laneAt(AXIS_HEIGHT);
    const shown = this.timeline.lanes.slice(first, this.laneAt(height) + 1);
    this.within(0, AXIS_HEIGHT, this.left - 8, height, () => {
      shown.forEach((lane, row) => this.write(lane.name, 0, this.y(first + row), this.left - 12, "text"));
    });
    this.within(this.left, 0, width, height, () => {
      this.drawGaps(height);
      this.drawAxis(height);
    });
    this.within(this.left, AXIS_HEIGHT, width, height, () => {
      shown.forEach((lane, row) => this.drawLane(lane, this.y(first + row)));
      this.drawChoice();
      this.drawArrows(height);
      this.timeline.marks.forEach(({ lane, time }) => this.drawMark(this.x(time), this.y(lane)));
    });
  }

  /**
   * @param {number} left @param {number} top @param {number} right @param {number} bottom
   * @param {() => void} draw
   */
  within(left, top, right, bottom, draw) {
    this.pen.save();
    this.pen.beginPath();
    this.pen.rect(left, top, right - left, bottom - top);
    this.pen.clip();
    draw();
    this.pen.restore();
  }

  /**
   * @param {string} text which is shortened to fit
   * @param {number} x @param {number} y @param {number} room @param {string} colour
   */
  write(text, x, y, room, colour) {
    const width = this.pen.measureText(text).width;
    const fitting = width <= room ? text : `${text.slice(0, Math.max(0, (text.length * room) / width - 2))}…`;
    this.pen.fillStyle = this.colours[colour];
    this.pen.fillText(fitting, x, y + 0.5);
  }

  /** @param {string | number} colour @param {number} x @param {number} y @param {number} width @param {number} height */
  box(colour, x, y, width, height) {
    this.pen.fillStyle = this.colours[colour];
    this.pen.fillRect(x, y, width, height);
  }

  /** @param {number} height */
  drawAxis(height) {
    const wanted = Math.max(1, ((this.to - this.from) / this.width) * TICK_DISTANCE);
    const power = 10 ** Math.floor(Math.log10(wanted));
    const step = power * ([1, 2, 5].find((factor) => factor * power >= wanted) ?? 10);
    for (let x = this.left; x < this.left + this.width; x += TICK_DISTANCE - 1) {
      const time = Math.ceil(this.scale.time(this.placeAt(x)) / step - 1e-6) * step;
      x = Math.max(x, this.x(time));
      if (time > this.timeline.last || x > this.left + this.width - 50) break;
      const isInGap = (/** @type {number[]} */ [from, to]) => x > this.x(from) - 50 && x < this.x(to);
      if (this.scale.shortened.some(isInGap)) continue;
      this.box("line", Math.round(x), 6, 1, height);
      this.write(time > 0 ? duration(time, step) : "0", x + 5, 12, TICK_DISTANCE, "faint");
    }
  }

  /** Marks where the axis is shortened. @param {number} height */
  drawGaps(height) {
    for (const [from, to] of this.scale.shortened) {
      const [x, width] = [this.x(from), this.x(to) - this.x(from)];
      this.box("inset", x, 0, width, height);
      if (width > 50)
        this.write(`⋯ ${duration(to - from)} ⋯`, Math.max(x, this.left) + 8, 12, width - 8, "faint");
    }
  }

  /** @param {Lane} lane @param {number} y */
  drawLane(lane, y) {
    const [top, right] = [y - BAR_HEIGHT / 2, this.left + this.width];
    /** For each pixel that narrow spans share, how much of it each state has. @type {Map<number, number[]>} */
    const crowded = new Map();
    for (let index = spanAt(lane, this.scale.time(this.from)); index < lane.spans.length; index++) {
      const [start, state, , place, running] = lane.spans[index];
      const [from, to] = [
        Math.max(this.x(start), this.left),
        Math.min(this.x(endOfSpan(lane, index)), right),
      ];
      if (from > right) break;
      if (to < from) continue;
      if (to - from < 1) {
        const shares = crowded.get(Math.floor(from)) ?? STATES.map(() => 0);
        shares[RUNNING] += ((to - from) * (running ?? 0)) / 100;
        shares[state] += (to - from) * (1 - (running ?? 0) / 100) + 1e-9;
        crowded.set(Math.floor(from), shares);
        continue;
      }
      this.box(state, from, top, to - from, BAR_HEIGHT);
      if (running)
        this.box(RUNNING, from, top + BAR_HEIGHT, to - from, -Math.max(2, (BAR_HEIGHT * running) / 100));
      if (to - from > 64 && running === null) this.drawCaption(state, place, from, y, to - from);
    }
    for (const [x, shares] of crowded) {
      const [ran, ...others] = shares;
      const most = Math.max(...others);
      if (most > 0) this.box(1 + others.indexOf(most), x, top, 1, BAR_HEIGHT);
      const share = ran / shares.reduce((sum, more) => sum + more);
      if (ran > 0) this.box(RUNNING, x, top + BAR_HEIGHT, 1, -Math.max(3, BAR_HEIGHT * share));
    }
  }

  /**
   * @param {number} state @param {number | null} place
   * @param {number} x @param {number} y @param {number} width
   */
  drawCaption(state, place, x, y, width) {
    const hasPlace = place !== null && width >= 180;
    const where = hasPlace ? ` at ${FILE_AND_LINE.exec(this.timeline.places[place]) ?? "…"}` : "";
    const isDark = state === RUNNING || state === BLOCKED;
    this.write(STATES[state] + where, x + 12, y, width - 16, isDark ? "on-state" : "text");
  }

  drawChoice() {
    if (!this.choice) return;
    const lane = this.timeline.lanes[this.choice.lane];
    const from = Math.max(this.x(lane.spans[this.choice.span][0]), -10);
    const to = Math.min(this.x(endOfSpan(lane, this.choice.span)), this.left + this.width + 20);
    [this.pen.strokeStyle, this.pen.lineWidth] = [this.colours.text, 2];
    if (to >= from)
      this.pen.strokeRect(from, this.y(this.choice.lane) - BAR_HEIGHT / 2 - 1, to - from, BAR_HEIGHT + 2);
  }

  /** @param {number} height */
  drawArrows(height) {
    const [start, end] = [this.scale.time(this.from), this.scale.time(this.to)];
    const isSeen = (/** @type {number} */ lane, /** @type {number} */ time) =>
      time >= start && time <= end && this.y(lane) > 0 && this.y(lane) < height;
    this.pen.setLineDash([3, 3]);
    this.timeline.lanes.forEach(({ parent, spans }, lane) => {
      const began = spans[0]?.[0] ?? -1;
      if (parent !== null && isSeen(lane, began)) this.drawArrow(parent, began, lane, began, "faint");
    });
    this.pen.setLineDash([]);
    const all = this.showsPassages ? (this.timeline.passages?.items ?? []) : [];
    const seen = all.filter(([, , to, entered]) => isSeen(to, entered));
    const step = Math.ceil(seen.length / MOST_ARROWS);
    this.pen.globalAlpha = seen.length > 40 ? 0.35 : 0.9;
    for (const [from, left, to, entered] of seen.filter((_, index) => index % step === 0))
      this.drawArrow(from, left, to, entered, "accent");
    this.pen.globalAlpha = 1;
  }

  /** @param {number} from @param {number} left @param {number} to @param {number} entered @param {string} colour */
  drawArrow(from, left, to, entered, colour) {
    const { pen } = this;
    const down = Math.sign(to - from);
    const [x0, y0] = [
      Math.max(this.x(left), this.x(entered) - LONGEST_ARROW),
      this.y(from) + (down * BAR_HEIGHT) / 2,
    ];
    const [x1, y1] = [this.x(entered), this.y(to) - (down * BAR_HEIGHT) / 2];
    pen.strokeStyle = pen.fillStyle = this.colours[colour];
    pen.lineWidth = 1;
    pen.beginPath();
    pen.moveTo(x0, y0);
    pen.bezierCurveTo(x0, y0 + down * 10, x1, y1 - down * 14, x1, y1 - down * 4);
    pen.stroke();
    this.polygon([
      [x1, y1 + down],
      [x1 - 3, y1 - down * 5],
      [x1 + 3, y1 - down * 5],
    ]);
    pen.fill();
  }

  /** @param {number} x @param {number} y */
  drawMark(x, y) {
    const { pen } = this;
    this.polygon([
      [x, y - 8],
      [x + 8, y],
      [x, y + 8],
      [x - 8, y],
    ]);
    [pen.fillStyle, pen.strokeStyle, pen.lineWidth] = [this.colours.fault, this.colours.card, 2];
    pen.fill();
    pen.stroke();
  }

  /** @param {[number, number][]} corners */
  polygon(corners) {
    this.pen.beginPath();
    corners.forEach((corner) => this.pen.lineTo(...corner));
    this.pen.closePath();
  }
}
