// Tells fingers from mice, keeps one press from counting twice, and gives keys to the screen in view.

const DOUBLE_TAP_MS = 300;

let pointerType = "";
let lastKey = "";
let lastTap = -Infinity;
let tabbedTo = null;

/** Whether the latest press was by a finger, which cannot hover. */
export function isByTouch() {
  return pointerType === "touch";
}

/** Whether the latest press was of a key. */
export function isByKeyboard() {
  return pointerType === "keyboard";
}

/**
 * The server refuses the same move twice. But it answers so fast that the second half of a double click would land on
 * the next decision, so that is dropped here for links and whatever is marked `data-once`. So is a held key's repeat.
 */
export function ignoreRepeatedPresses() {
  const drop = (event) => {
    event.preventDefault();
    event.stopPropagation();
  };
  addEventListener("pointerdown", (event) => {
    [pointerType, lastKey, tabbedTo] = [event.pointerType, "", null];
  }, true);
  addEventListener("focusin", ({ target }) => (tabbedTo = lastKey === "Tab" ? target : null));
  addEventListener("keydown", (event) => {
    [pointerType, lastKey] = ["keyboard", event.key];
    if (event.repeat && ["Enter", " "].includes(event.key) && event.target.closest("[data-once]")) drop(event);
  }, true);
  addEventListener("click", (event) => {
    const isDouble = isByTouch() ? event.timeStamp - lastTap < DOUBLE_TAP_MS : event.detail > 1;
    if (event.detail > 0) event.target.closest("button")?.blur(); // or a later Space or Enter would press it again
    if (isDouble && event.target.closest("[data-once], main a")) drop(event);
    else if (isByTouch()) lastTap = event.timeStamp;
  }, true);
}

/**
 * Calls what `actionFor(key)` gives, if anything, until `signal` aborts. A letter is given in lower case.
 *
 * A dialog and a text field keep their keys. Another control does only if the keyboard was brought to it with Tab.
 */
export function bindKeys(actionFor, signal) {
  addEventListener("keydown", (event) => {
    const { target, key } = event;
    const isTaken = event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey;
    const isItsOwn = target.matches(key === " " ? "select, input, button, summary" : "select, [type=range]");
    if (isTaken || target.matches("[type=text]") || document.querySelector("dialog[open]")) return;
    const action = !(isItsOwn && target === tabbedTo) && actionFor(key.length === 1 ? key.toLowerCase() : key);
    if (!action) return;
    event.preventDefault();
    if (isItsOwn) target.blur();
    if (!event.repeat || key.startsWith("Arrow")) action();
  }, { signal });
}
