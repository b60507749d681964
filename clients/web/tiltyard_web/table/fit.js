// Gives a box's content the largest of its forms that fits. CSS alone cannot, because the room that the
// content needs depends on a pack's names, resources and statuses.

/**
 * One way to draw the content. CSS reads it as `data-form`, `data-arrangement` and `--size`.
 * @typedef {{form: string, size?: number, arrangement?: string}} Step
 */

/**
 * The props of a box that has one child, and whose own size does not depend on that child.
 * The content shrinks whenever it overflows. It grows only when the box or `key` changes, so that nothing
 * moves under the pointer as statuses and previews come and go.
 * @param {(box: HTMLElement) => Step[]} stepsFor From the largest to the smallest.
 * @param {string | number} key
 */
export function fitted(stepsFor, key) {
  return { "data-fit": key, onmount: (/** @type {HTMLElement} */ box) => keepFitted(box, stepsFor) };
}

/** @param {string} form @param {number[]} sizes In pixels. @returns {Step[]} */
export function inSizes(form, ...sizes) {
  return sizes.map((size) => ({ form, size }));
}

/** @param {HTMLElement} box @param {(box: HTMLElement) => Step[]} stepsFor */
function keepFitted(box, stepsFor) {
  let [index, fittedFor] = [0, ""];
  const fit = () => {
    const steps = stepsFor(box);
    const circumstances = `${box.dataset.fit} ${box.offsetWidth} ${box.offsetHeight}`;
    if (circumstances !== fittedFor) index = applyFirstFitting(box, steps, 0);
    else if (index < steps.length - 1 && overflows(box)) index = applyFirstFitting(box, steps, index + 1);
    fittedFor = circumstances;
  };
  fit();
  new MutationObserver(fit).observe(box, { childList: true, subtree: true, attributeFilter: ["data-fit"] });
  // A change of layout inside the observer's own callback would be reported as a loop.
  new ResizeObserver(() => requestAnimationFrame(fit)).observe(box, { box: "border-box" });
}

/**
 * Returns the index of the step, which is the last if none fits. It bisects, because each try is a layout.
 * @param {HTMLElement} box @param {Step[]} steps @param {number} from
 */
function applyFirstFitting(box, steps, from) {
  let [low, high] = [from, steps.length - 1];
  while (low < high) {
    const middle = Math.floor((low + high) / 2);
    apply(box, steps[middle]);
    if (overflows(box)) low = middle + 1;
    else high = middle;
  }
  apply(box, steps[low]);
  return low;
}

/** @param {HTMLElement} box @param {Step} step */
function apply(box, { form, size, arrangement = "" }) {
  Object.assign(box.dataset, { form, arrangement });
  box.style.setProperty("--size", size ? `${size}px` : "");
}

/** It reads offsets, which an animation does not change. @param {HTMLElement} box */
function overflows(box) {
  const content = /** @type {HTMLElement} */ (box.firstElementChild);
  return content.offsetWidth > box.offsetWidth || content.offsetHeight > box.offsetHeight;
}
