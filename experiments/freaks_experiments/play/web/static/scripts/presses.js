// Tells fingers from mice, and keeps one press from counting twice.

const DOUBLE_TAP_MS = 300;

let pointerType = "";
let lastTap = -Infinity;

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
 * the next decision, so that is dropped here for whatever is marked `data-once`. So is the repeat of a held key.
 */
export function ignoreRepeatedPresses() {
  const drop = (event) => {
    event.preventDefault();
    event.stopPropagation();
  };
  addEventListener("pointerdown", (event) => (pointerType = event.pointerType), true);
  addEventListener("keydown", (event) => {
    pointerType = "keyboard";
    if (event.repeat && ["Enter", " "].includes(event.key) && event.target.closest("[data-once]")) drop(event);
  }, true);
  addEventListener("click", (event) => {
    const isDouble = isByTouch() ? event.timeStamp - lastTap < DOUBLE_TAP_MS : event.detail > 1;
    if (isDouble && event.target.closest("[data-once]")) drop(event);
    else if (isByTouch()) lastTap = event.timeStamp;
  }, true);
}

/** Calls `keys[name]` when that key is pressed outside a dialog or a field, until `signal` aborts. */
export function bindKeys(keys, signal) {
  addEventListener("keydown", (event) => {
    const isTaken = event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey;
    const isInField = event.target.closest("select, [type=range], [type=text]");
    if (isTaken || isInField || document.querySelector("dialog[open]")) return;
    const action = keys[event.key.length === 1 ? event.key.toLowerCase() : event.key];
    if (!action || (event.key === " " && event.target.closest("button, summary, input"))) return;
    event.preventDefault();
    if (!event.repeat || event.key.startsWith("Arrow")) action();
  }, { signal });
}
