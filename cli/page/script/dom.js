// The application's text reaches the page only through textContent, title and fillText, never as markup.

/** @param {string} id */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
/** @param {string} id */
export const controlById = (id) => /** @type {HTMLInputElement} */ (byId(id));
/** @param {string} id */
export const canvasById = (id) => /** @type {HTMLCanvasElement} */ (byId(id));

/** @type {(value: number, low: number, high: number) => number} */
export const clamp = (value, low, high) => Math.max(low, Math.min(high, value));

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Element} parent
 * @param {Tag} tag
 */
export function element(parent, tag, text = "", className = "") {
  const child = parent.appendChild(document.createElement(tag));
  child.textContent = text;
  if (className) child.className = className;
  return child;
}

/** @type {(parent: Element, text: string, action: () => void, className?: string) => HTMLButtonElement} */
export function button(parent, text, action, className = "") {
  const child = element(parent, "button", text, className);
  child.onclick = action;
  return child;
}

/** @type {(cell: HTMLElement, part: number) => void} */
export function showShare(cell, part) {
  cell.classList.add("share");
  cell.style.setProperty("--part", `${100 * part || 0}%`);
}

/** @type {(event: MouseEvent, text: string) => void} */
export function showTip(event, text) {
  const tip = byId("tip");
  tip.hidden = !text;
  tip.textContent = text;
  tip.style.left = `${Math.max(0, Math.min(event.clientX + 14, innerWidth - tip.offsetWidth - 20))}px`;
  tip.style.top = `${Math.max(0, Math.min(event.clientY + 16, innerHeight - tip.offsetHeight - 4))}px`;
}

/**
 * Fills a box anew. The keyboard's focus passes to the new button in the old one's place.
 * @type {(box: Element, fill: () => void) => void}
 */
export function refill(box, fill) {
  const focused = [...box.querySelectorAll("button")].findIndex((each) => each === document.activeElement);
  box.replaceChildren();
  fill();
  box.querySelectorAll("button")[focused]?.focus({ preventScroll: true });
}

/**
 * Calls the action that belongs to a key, in place of the browser's.
 * @type {(target: HTMLElement, actions: Record<string, (event: KeyboardEvent) => void>) => void}
 */
export function onKeys(target, actions) {
  target.addEventListener("keydown", (event) => {
    if (!actions[event.key] || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    actions[event.key](event);
  });
}
