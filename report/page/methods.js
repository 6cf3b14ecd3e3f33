// Reached and unreached methods, by package and class.

import { card, fill, fold, h, meter, note, searchBox } from "./dom.js";
import { counted, exactly, percent } from "./format.js";

/** A search opens its results if they are this few. */
const FEW_METHODS = 200;
/** @type {Record<string, (entries: number) => boolean>} */
const SHOWN = {
  "All methods": () => true,
  Reached: (entries) => entries > 0,
  Unreached: (entries) => entries === 0,
};

/** @param {string} name @param {Tally} tally */
function tallyRow(name, [reached, all]) {
  return [
    h("code", "name", name),
    h("span", "number note", `${exactly(reached)} of ${exactly(all)}`),
    meter(reached / all),
    h("span", "number", percent(reached, all)),
  ];
}

/**
 * The packages with only the classes and methods that pass.
 * @param {Package[]} packages @param {string} query @param {(entries: number) => boolean} isShown
 */
function narrowed(packages, query, isShown) {
  return packages.flatMap((pack) => {
    const classes = pack.classes.flatMap(([name, tally, methods]) => {
      const owner = `${pack.name}.${name}`.toLowerCase();
      const kept = methods?.filter(
        ([method, entries]) => isShown(entries) && `${owner}.${method.toLowerCase()}`.includes(query),
      );
      const mayHaveSome =
        owner.includes(query) && ((tally[0] > 0 && isShown(1)) || (tally[0] < tally[1] && isShown(0)));
      return (kept ? kept.length : mayHaveSome)
        ? [/** @type {ClassEntry} */ ([name, tally, kept ?? null])]
        : [];
    });
    const unlisted = pack.classCount - pack.classes.length;
    return classes.length || (unlisted && pack.name.toLowerCase().includes(query))
      ? [{ ...pack, classes, unlisted }]
      : [];
  });
}

/** @param {Methods} methods */
export function methodsView({ packages, packageCount, tally, hasCounts }) {
  const methodRow = (/** @type {Method} */ [name, entries]) =>
    h(
      "div",
      entries ? "method reached" : "method unreached",
      h("code", "name", name),
      h(
        "span",
        "note",
        !entries ? "never entered" : hasCounts ? counted(entries, "entry", "entries") : "reached",
      ),
    );
  const tooMany = () =>
    note("The page has no room for the rest. The recorder ReachableMethods lists every method.");

  const list = h("div", { id: "packages" });
  const choice = h(
    "select",
    { "aria-label": "Which methods" },
    ...Object.keys(SHOWN).map((it) => h("option", "", it)),
  );
  let query = "";
  const update = () => {
    const found = narrowed(packages, query, SHOWN[choice.value]);
    const count = found
      .flatMap((pack) => pack.classes)
      .reduce((sum, [, , methods]) => sum + (methods?.length ?? 1), 0);
    const isOpen = count <= (query ? FEW_METHODS : 30);
    const classFold = (/** @type {ClassEntry} */ [name, classTally, methods]) =>
      fold("class", tallyRow(name, classTally), () => methods?.map(methodRow) ?? [tooMany()], isOpen);
    const folds = found.map(({ name, tally: packageTally, classes, unlisted }) =>
      fold(
        "package",
        tallyRow(name || "(default package)", packageTally),
        () => [...classes.map(classFold), unlisted > 0 && tooMany()],
        isOpen || found.length === 1,
      ),
    );
    fill(list, [
      ...folds,
      !folds.length && note("No method matches."),
      packageCount > packages.length && tooMany(),
    ]);
  };
  choice.addEventListener("change", update);
  const search = searchBox("Find a package, class or method", (text) => {
    query = text;
    update();
  });
  update();

  const total = `${exactly(tally[0])} of ${counted(tally[1], "method")} reached, ${percent(...tally)}`;
  return [
    card("", h("div", "toolbar", search, choice, h("span", "gap"), h("strong", "", total)), list),
    note(
      `These are the traced classes that the run loaded.${hasCounts ? "" : " Abstract and native methods count as unreached."}`,
    ),
  ];
}
