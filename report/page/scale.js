// Maps times to an axis on which long quiet stretches may be shortened.

/**
 * How many items at the start of a sorted list are `isBefore`.
 * @template Item
 * @param {Item[]} items
 * @param {(item: Item) => boolean} isBefore
 */
export function partition(items, isBefore) {
  let [low, high] = [0, items.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (isBefore(items[middle])) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** A quiet stretch is shown no longer than this share of the busy time. */
const LONGEST_GAP = 0.15;

export class Scale {
  /**
   * @param {Timeline} timeline
   * @param {boolean} shortensGaps
   */
  constructor({ lanes, gaps, last, end }, shortensGaps) {
    // In a short run, the JVM's start-up outlasts all that the threads do.
    const startUp = lanes.length > 2 ? (lanes[0].spans[1]?.[0] ?? 0) : 0;
    const all = [[0, startUp], ...gaps, [last, end]];
    const busy = all.reduce((time, [from, to]) => time - (to - from), end);
    const longest = Math.max(1, busy * LONGEST_GAP);
    this.shortened = shortensGaps ? all.filter(([from, to]) => to - from > longest * 3) : [];
    /** Pairs of a time and its place on the axis. */
    this.knots = [[0, 0]];
    let saved = 0;
    for (const [from, to] of this.shortened) {
      this.knots.push([from, from - saved]);
      saved += to - from - longest;
      this.knots.push([to, to - saved]);
    }
    this.length = Math.max(1, end - saved);
  }

  /** @param {number} time */
  place(time) {
    return this.convert(time, 0, 1);
  }

  /** @param {number} place */
  time(place) {
    return this.convert(place, 1, 0);
  }

  /**
   * @param {number} value
   * @param {number} from which half of a knot the value is
   * @param {number} to which half is wanted
   */
  convert(value, from, to) {
    const index = Math.max(
      1,
      partition(this.knots, (knot) => knot[from] <= value),
    );
    const [before, after] = [this.knots[index - 1], this.knots[index]];
    const slope = after ? (after[to] - before[to]) / (after[from] - before[from] || 1) : 1;
    return before[to] + (value - before[from]) * slope;
  }
}
