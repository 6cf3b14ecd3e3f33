// The call tree's view: the flame graph, and the methods in which the most happened.

import { button, card, fill, h, keyHelp, meter, note, searchBox } from "./dom.js";
import { counted, exactly, percent, roughly } from "./format.js";
import { Flame, fullName } from "./flame.js";

const BUSIEST = 12;

/** @param {Calls} calls */
export function callsView(calls) {
  if (!calls.nodes.length) return [card("No calls", note("No traced method ran."))];
  const total = calls.nodes.reduce((sum, [parent, , events]) => sum + (parent === null ? events : 0), 0);
  const details = h("p", { id: "frame", class: "status", "aria-live": "polite" });
  const flame = new Flame(calls, ({ label, events }) => {
    const amount = `${calls.isSampled ? `about ${roughly(events)} events` : counted(events, "event")}, ${percent(events, total)}`;
    const entries = label[0] === null ? "" : `; entered ${counted(label[2], "time")} from all callers`;
    fill(details, [h("code", "", fullName(label)), h("span", "note", amount + entries)]);
  });

  const matched = h("span", { id: "matched", class: "note" });
  const search = searchBox("Find a method", (query) => {
    const events = flame.mark(query);
    matched.textContent = query && `${percent(events, total)} of the events`;
  });
  const busiest = calls.labels
    .filter(([, , , own]) => own > 0)
    .sort((a, b) => b[3] - a[3])
    .slice(0, BUSIEST);
  const row = (/** @type {CallLabel} */ label) => {
    const find = () => {
      search.value = fullName(label);
      search.dispatchEvent(new Event("input"));
      search.focus();
    };
    return h(
      "tr",
      "",
      h("td", "name", button(h("code", "", fullName(label)), find, { class: "link" })),
      h("td", "number", exactly(label[2])),
      h("td", "number", percent(label[3], total)),
      h("td", "", meter(label[3] / busiest[0][3])),
    );
  };
  const head = h(
    "tr",
    "",
    h("th", "", "Method"),
    h("th", "number", "Entries"),
    h("th", "number", "Own events"),
    h("th", ""),
  );
  return [
    card(
      "",
      h(
        "div",
        "toolbar",
        search,
        matched,
        h("span", "gap"),
        button("Whole tree", () => flame.zoom(flame.root)),
      ),
      flame.element,
      details,
    ),
    keyHelp([
      ["← → ↑ ↓", "choose"],
      ["Enter", "or click: zoom"],
      ["Esc", "whole tree"],
    ]),
    note(
      `Widths count events, not time${calls.isSampled ? ", and come from samples of the stack; entries are exact" : ""}. The JDK's methods are not traced.`,
    ),
    card("Busiest methods", h("table", "", head, ...busiest.map(row))),
  ];
}
