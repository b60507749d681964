// The page's half of geometry.py: one function, which returns a sentence for each fault.
async (selectors) => {
  const SMALLEST_TEXT = 11;
  // The table fits itself a frame after a resize, and a box inside another one a frame after that.
  for (let frame = 0; frame < 4; frame++) await new Promise(requestAnimationFrame);
  const root = document.querySelector("dialog") ?? document.getElementById("app");
  const describe = (element) => `.${element.className} "${element.ariaLabel ?? element.textContent}"`;
  const contains = (outer, inner) =>
    inner.left > outer.left - 1 &&
    inner.right < outer.right + 1 &&
    inner.top > outer.top - 1 &&
    inner.bottom < outer.bottom + 1;

  function faultOf(element) {
    const box = element.getBoundingClientRect();
    if (!box.width || !box.height) return "is not drawn";
    if (!contains(new DOMRect(0, 0, innerWidth, innerHeight), box)) return "is off the screen";
    for (let parent = element.parentElement; parent; parent = parent.parentElement) {
      const clips = getComputedStyle(parent).overflowY !== "visible";
      if (clips && !contains(parent.getBoundingClientRect(), box)) return `is clipped by .${parent.className}`;
    }
    if (getComputedStyle(element).overflowY === "hidden" && element.scrollHeight > element.clientHeight + 1)
      return "is cut off";
    for (const across of [0.15, 0.5, 0.85]) {
      const top = document.elementFromPoint(box.x + box.width * across, box.y + box.height / 2);
      const isOwn = element.contains(top) || top.contains(element) || element.closest(".card")?.contains(top);
      if (!isOwn) return `is covered by ${describe(top)}`;
    }
  }

  const faults = selectors.flatMap((selector) => {
    const elements = [...root.querySelectorAll(selector)];
    if (!elements.length) return `nothing matches ${selector}`;
    return elements.flatMap((element) => {
      const fault = faultOf(element);
      return fault ? `${describe(element)} ${fault}` : [];
    });
  });
  for (const element of root.querySelectorAll(":not(.icon, .face *, svg *)")) {
    const hasText = [...element.childNodes].some((node) => node instanceof Text && node.data.trim());
    const size = hasText && element.checkVisibility() && Number.parseFloat(getComputedStyle(element).fontSize);
    if (size && size < SMALLEST_TEXT) faults.push(`${describe(element)} has a font of ${size} px`);
  }
  return faults;
}
