// The heading, the theme, and the tabs. A view is made when it is first shown.

import { callsView } from "./calls.js";
import { button, byId, fill, h, lacking, onKeys } from "./dom.js";
import { findingsView } from "./findings.js";
import { exactly } from "./format.js";
import { methodsView } from "./methods.js";
import { countFindings, summaryView, verdict } from "./summary.js";
import { timelineView } from "./timeline.js";

/** @type {RunData} */
const RUN = JSON.parse(byId("data").textContent ?? "");

/**
 * @template {object} Data
 * @param {Part<Data>} part
 * @param {(data: Data, run: RunData) => import("./dom.js").Child[]} view
 */
function viewOf(part, view) {
  return () => ("lack" in part ? [lacking(part.lack)] : view(part, RUN));
}

const VIEWS = [
  { id: "summary", title: "Summary", make: () => summaryView(RUN) },
  { id: "timeline", title: "Timeline", make: viewOf(RUN.timeline, timelineView) },
  { id: "calls", title: "Call tree", make: viewOf(RUN.calls, callsView) },
  { id: "methods", title: "Methods", make: viewOf(RUN.methods, methodsView) },
  { id: "findings", title: "Findings", make: () => findingsView(RUN.analyses) },
].map(({ id, title, make }, index) => ({
  id,
  make,
  tab: button(title, () => openView(index), { id: `tab-${id}`, role: "tab", "aria-controls": `view-${id}` }),
  panel: h("div", { id: `view-${id}`, role: "tabpanel", "aria-labelledby": `tab-${id}` }),
}));

function currentView() {
  return Math.max(
    0,
    VIEWS.findIndex(({ id }) => `#${id}` === location.hash),
  );
}

function showView() {
  VIEWS.forEach(({ tab, panel, make }, index) => {
    const isCurrent = index === currentView();
    tab.setAttribute("aria-selected", String(isCurrent));
    tab.tabIndex = isCurrent ? 0 : -1;
    panel.hidden = !isCurrent;
    if (isCurrent && !panel.firstChild) fill(panel, make());
  });
}

/** @param {number} index which wraps around */
function openView(index) {
  const { id, tab } = VIEWS[(index + VIEWS.length) % VIEWS.length];
  location.hash = id;
  showView();
  tab.focus();
}

/** @param {boolean} isDark */
function setTheme(isDark) {
  document.documentElement.dataset.theme = isDark ? "dark" : "light";
  byId("theme").textContent = isDark ? "Light" : "Dark";
  dispatchEvent(new Event("themechange"));
}

function start() {
  if (!("lack" in RUN.summary)) {
    const [text, tone] = verdict(RUN.summary);
    document.title = `${RUN.summary.program} – Wiretap`;
    byId("title").textContent = RUN.summary.program;
    Object.assign(byId("verdict"), { textContent: text, className: `pill ${tone}` });
  }
  const prefersDark = matchMedia("(prefers-color-scheme: dark)");
  setTheme(prefersDark.matches);
  prefersDark.addEventListener("change", () => setTheme(prefersDark.matches));
  byId("theme").addEventListener("click", () => setTheme(document.documentElement.dataset.theme !== "dark"));

  fill(
    byId("tabs"),
    VIEWS.map(({ tab }) => tab),
  );
  fill(
    byId("views"),
    VIEWS.map(({ panel }) => panel),
  );
  if (countFindings(RUN)) byId("tab-findings").append(h("span", "count", exactly(countFindings(RUN))));
  onKeys(byId("tabs"), {
    ArrowLeft: () => openView(currentView() - 1),
    ArrowRight: () => openView(currentView() + 1),
    Home: () => openView(0),
    End: () => openView(-1),
  });
  addEventListener("hashchange", showView);
  showView();
}

start();
