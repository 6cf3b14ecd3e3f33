// Builds elements. Strings always become text nodes, so nothing from the program is ever parsed as markup.

/** @typedef {Node | string | null | false} Child */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string | Record<string, string>} attributes a string is the class
 * @param {...Child} children
 */
export function h(tag, attributes, ...children) {
  const element = document.createElement(tag);
  const named = typeof attributes === "string" ? { class: attributes } : attributes;
  for (const [name, value] of Object.entries(named)) if (value) element.setAttribute(name, value);
  return fill(element, children);
}

/**
 * @template {Element} Parent
 * @param {Parent} parent
 * @param {Child[]} children which replace those that it has
 */
export function fill(parent, children) {
  parent.replaceChildren();
  for (const child of children) if (child) parent.append(child);
  return parent;
}

/** @param {string} id */
export function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * @param {Child} label
 * @param {() => void} action
 * @param {Record<string, string>} attributes
 */
export function button(label, action, attributes = {}) {
  const element = h("button", { type: "button", ...attributes }, label);
  element.addEventListener("click", action);
  return element;
}

/**
 * @param {string} label
 * @param {(query: string) => void} search gets the text in lower case
 */
export function searchBox(label, search) {
  const input = h("input", { type: "search", placeholder: label, "aria-label": label });
  input.addEventListener("input", () => search(input.value.trim().toLowerCase()));
  return input;
}

/**
 * @param {string} label
 * @param {(isOn: boolean) => void} change
 */
export function checkbox(label, change) {
  const input = h("input", { type: "checkbox", checked: "checked" });
  input.addEventListener("change", () => change(input.checked));
  return h("label", "", input, label);
}

/**
 * A fold whose content is made when it is first opened.
 * @param {string} className
 * @param {Child[]} summary
 * @param {() => Child[]} content
 * @param {boolean} isOpen
 */
export function fold(className, summary, content, isOpen = false) {
  const [element, body] = [h("details", className, h("summary", "", ...summary)), h("div", "")];
  element.append(body);
  element.open = isOpen;
  if (isOpen) fill(body, content());
  else element.addEventListener("toggle", () => fill(body, content()), { once: true });
  return element;
}

/** @param {string} command */
export function commandLine(command) {
  const code = h("code", "", command);
  const copy = button("Copy", async () => {
    getSelection()?.selectAllChildren(code);
    try {
      await navigator.clipboard.writeText(command);
      copy.textContent = "Copied";
    } catch {
      copy.textContent = "Selected";
    }
  });
  return h("div", "command", code, copy);
}

/**
 * @param {string} title
 * @param {...Child} children
 */
export function card(title, ...children) {
  return h("section", "card", title && h("h2", "", title), ...children);
}

/** @param {...Child} children */
export function note(...children) {
  return h("p", "note", ...children);
}

/** @param {Lack} lack */
export function lacking({ why, command }) {
  return card("No data for this", h("p", "", why), note("To get it, run:"), commandLine(command));
}

/**
 * A drawing that takes the focus and handles keys by itself.
 * @param {string} name its id and class
 * @param {string} label
 * @param {...Child} children
 */
export function widget(name, label, ...children) {
  return h(
    "div",
    { id: name, class: name, role: "application", tabindex: "0", "aria-label": label },
    ...children,
  );
}

/**
 * Runs the action for a key, unless the browser's own modifiers are held.
 * @param {HTMLElement} element
 * @param {Record<string, () => void>} actions by key, perhaps after `Shift+`
 */
export function onKeys(element, actions) {
  element.addEventListener("keydown", (event) => {
    const action = (event.shiftKey && actions[`Shift+${event.key}`]) || actions[event.key];
    if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    action();
  });
}

/** @param {[keys: string, meaning: string][]} keys */
export function keyHelp(keys) {
  return h("p", "note keys", ...keys.map(([key, meaning]) => h("span", "", h("kbd", "", key), meaning)));
}

/** @param {number} share from 0 to 1 */
export function meter(share) {
  const level = h("span", "");
  level.style.width = `${share * 100}%`;
  return h("span", { class: "meter", "aria-hidden": "true" }, level);
}
