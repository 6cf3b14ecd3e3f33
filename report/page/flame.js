// A flame graph, with callers above their callees.

import { fill, h, onKeys, widget } from "./dom.js";

const ROW_HEIGHT = 20;
/** Narrower frames are not drawn, as a share of the width. */
const NARROWEST_FRAME = 0.002;
const HUES = [18, 36, 46, 4, 28, 345, 205, 225, 260, 11];

/** @typedef {{ label: CallLabel, events: number, parent: CallNode | null, children: CallNode[] }} CallNode */

/** @param {CallLabel} label */
export function fullName([pack, name]) {
  if (pack === null) return name || "unnamed threads";
  return pack ? `${pack}.${name}` : name;
}

/** @param {Calls} calls */
function callTree({ labels, nodes }) {
  /** @type {CallNode} */
  const root = { label: [null, "all threads", 0, 0], events: 0, parent: null, children: [] };
  /** @type {CallNode[]} */
  const made = [];
  for (const [above, label, events] of nodes) {
    const node = { label: labels[label], events, parent: above === null ? root : made[above], children: [] };
    node.parent.children.push(node);
    made.push(node);
    if (above === null) root.events += events;
  }
  return root;
}

/** Frames of one package share a hue, and those of the default package go by class. @param {CallLabel} label */
function hueOf([pack, name]) {
  const key = pack || name.split(".")[0];
  return HUES[[...key].reduce((hash, letter) => (hash * 31 + letter.charCodeAt(0)) % 65521, 7) % HUES.length];
}

export class Flame {
  /**
   * @param {Calls} calls
   * @param {(node: CallNode) => void} tell is given each frame that the user points at
   */
  constructor(calls, tell) {
    this.root = callTree(calls);
    this.tell = tell;
    this.zoomed = this.root;
    this.chosen = this.root;
    this.query = "";
    /** @type {Map<CallNode, HTMLElement>} */
    this.frames = new Map();
    this.element = widget("flame", "Flame graph. Arrow keys choose a frame.");
    this.element.addEventListener("mouseleave", () => tell(this.chosen));
    const sibling = (/** @type {number} */ offset) => {
      const siblings = this.chosen.parent?.children ?? [];
      return siblings[siblings.indexOf(this.chosen) + offset];
    };
    onKeys(this.element, {
      ArrowUp: () => this.choose(this.chosen.parent),
      ArrowDown: () => this.choose(this.chosen.children[0]),
      ArrowLeft: () => this.choose(sibling(-1)),
      ArrowRight: () => this.choose(sibling(1)),
      Enter: () => this.zoom(this.chosen),
      Escape: () => this.zoom(this.root),
    });
    this.zoom(this.root);
  }

  /** @param {CallNode | null | undefined} node */
  choose(node) {
    if (!node) return;
    if (!this.frames.has(node)) return this.zoom(node);
    this.frames.get(this.chosen)?.classList.remove("chosen");
    this.chosen = node;
    this.frames.get(node)?.classList.add("chosen");
    if (document.activeElement === this.element) this.frames.get(node)?.scrollIntoView({ block: "nearest" });
    this.tell(node);
  }

  /** @param {CallNode} node which gets the whole width */
  zoom(node) {
    this.zoomed = node;
    this.frames.clear();
    const callers = [];
    for (let caller = node.parent; caller; caller = caller.parent) callers.unshift(caller);
    callers.forEach((caller, depth) => this.addFrame(caller, depth, 0, 1).classList.add("above"));
    const deepest = this.addSubtree(node, callers.length, 0, 1);
    const stage = fill(h("div", ""), [...this.frames.values()]);
    stage.style.height = `${(deepest + 1) * ROW_HEIGHT}px`;
    fill(this.element, [stage]);
    this.mark(this.query);
    this.choose(node);
  }

  /**
   * @param {CallNode} node @param {number} depth @param {number} left @param {number} width
   * @returns {number} the depth of its deepest frame
   */
  addSubtree(node, depth, left, width) {
    this.addFrame(node, depth, left, width);
    let [deepest, next] = [depth, left];
    for (const child of node.children) {
      const share = child.events / this.zoomed.events;
      if (!(share >= NARROWEST_FRAME)) break;
      deepest = Math.max(deepest, this.addSubtree(child, depth + 1, next, share));
      next += share;
    }
    return deepest;
  }

  /** @param {CallNode} node @param {number} depth @param {number} left @param {number} width */
  addFrame(node, depth, left, width) {
    const [pack, name] = node.label;
    const text = pack === null ? fullName(node.label) : name.replace(/\(.*/, "");
    const frame = h("div", pack === null ? "frame threads" : "frame", width > 0.02 && text);
    Object.assign(frame.style, {
      top: `${depth * ROW_HEIGHT}px`,
      left: `${left * 100}%`,
      width: `${width * 100}%`,
    });
    frame.style.setProperty("--hue", String(hueOf(node.label)));
    frame.addEventListener("click", () => this.zoom(node));
    frame.addEventListener("mouseenter", () => this.tell(node));
    this.frames.set(node, frame);
    return frame;
  }

  /**
   * Lets the frames whose names contain `query` stand out.
   * @param {string} query in lower case
   * @returns how many events lie in or below them
   */
  mark(query) {
    this.query = query;
    const matches = (/** @type {CallNode} */ node) => fullName(node.label).toLowerCase().includes(query);
    this.frames.forEach((frame, node) => frame.classList.toggle("dimmed", !matches(node)));
    /** @type {(node: CallNode) => number} */
    const matched = (node) =>
      matches(node) ? node.events : node.children.reduce((sum, it) => sum + matched(it), 0);
    return matched(this.root);
  }
}
