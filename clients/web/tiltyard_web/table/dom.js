// Views are plain trees, and `render` makes the page match one. A string only ever becomes a text node or an
// attribute's value, so no name or text from a pack can become markup.

/** @typedef {{selector: string, props: Record<string, any>, children: (Tree | string)[]}} Tree */
/** @typedef {Tree | string | number | false | null | undefined | Child[]} Child */

const SVG = "http://www.w3.org/2000/svg";
const PROPERTIES = new Set(["value", "checked", "selected"]);
/** @type {WeakMap<Node, Tree>} */
const drawn = new WeakMap();

/**
 * `props` are attributes, but for `key`, handlers such as `onclick`, `onappear` (called with a new element),
 * `tip` (a function that gives the tooltip),
 * `class` (names by whether they apply) and `style` (properties by name).
 * @param {string} selector Such as "div.card.small".
 * @param {Record<string, any> | null} [props]
 * @param {Child[]} children
 * @returns {Tree}
 */
export function h(selector, props, ...children) {
  return { selector, props: props ?? {}, children: flatten(children) };
}

/** @param {Element} parent @param {Child} content */
export function render(parent, content) {
  place(parent, flatten([content]));
}

/** @param {Node} node */
export function propsOf(node) {
  return drawn.get(node)?.props ?? {};
}

/** @param {string} id */
export function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @param {string} selector @param {ParentNode} [root] */
export function all(selector, root = byId("app")) {
  return /** @type {HTMLElement[]} */ ([...root.querySelectorAll(selector)]);
}

/** @param {Child[]} children @returns {(Tree | string)[]} */
function flatten(children) {
  return children.flatMap((child) => {
    if (Array.isArray(child)) return flatten(child);
    return typeof child === "number" ? String(child) : child || [];
  });
}

/** @param {Tree | string | undefined} tree */
function identity(tree) {
  return typeof tree === "object" ? `${tree.selector} ${tree.props.key}` : "";
}

/**
 * Keeps the nodes that stay, so that focus, scrolling and transitions survive.
 * @param {Element} parent @param {(Tree | string)[]} trees
 */
function place(parent, trees) {
  /** @type {Map<string, ChildNode[]>} */
  const spare = new Map();
  for (const node of [...parent.childNodes].reverse()) {
    const key = node instanceof Text || drawn.has(node) ? identity(drawn.get(node)) : "foreign";
    (spare.get(key) ?? spare.set(key, []).get(key))?.push(node);
  }
  const nodes = trees.map((tree) => update(spare.get(identity(tree))?.pop() ?? create(tree, parent), tree));
  for (const node of [...spare.values()].flat()) node.remove();
  let next = parent.firstChild;
  for (const node of nodes) {
    if (node === next) next = node.nextSibling;
    else parent.insertBefore(node, next);
  }
}

/** @param {Tree | string} tree @param {Element} parent */
function create(tree, parent) {
  if (typeof tree === "string") return new Text();
  const [tag] = tree.selector.split(".");
  const isSvg = tag === "svg" || parent.namespaceURI === SVG;
  const element = isSvg ? document.createElementNS(SVG, tag) : document.createElement(tag);
  if (tree.props.onappear) queueMicrotask(() => element.isConnected && tree.props.onappear(element));
  return element;
}

/** @param {ChildNode} node @param {Tree | string} tree */
function update(node, tree) {
  if (typeof tree === "string") {
    if (node.nodeValue !== tree) node.nodeValue = tree;
  } else if (drawn.get(node) !== tree) {
    const [element, old] = [/** @type {HTMLElement} */ (node), propsOf(node)];
    drawn.set(node, tree);
    const classes = Object.keys(tree.props.class ?? {}).filter((name) => tree.props.class[name]);
    setAttribute(element, "class", [...tree.selector.split(".").slice(1), ...classes].join(" ") || undefined);
    for (const name of Object.keys({ ...old, ...tree.props }))
      setProp(element, name, tree.props[name], old[name]);
    place(element, tree.children);
  }
  return node;
}

/** @param {HTMLElement} element @param {string} name @param {any} value @param {any} old */
function setProp(element, name, value, old) {
  if (value === old || name === "key" || name === "tip" || name === "class") return;
  if (name === "style") {
    for (const property of Object.keys({ ...old, ...value })) {
      element.style.setProperty(property, value?.[property] ?? "");
    }
  } else if (name.startsWith("on") || PROPERTIES.has(name)) {
    Object.assign(element, { [name]: value ?? null });
  } else {
    setAttribute(element, name, value);
  }
}

/** @param {Element} element @param {string} name @param {any} value */
function setAttribute(element, name, value) {
  const text = value === true ? "" : String(value);
  if (value === undefined || value === false) element.removeAttribute(name);
  else if (element.getAttribute(name) !== text) element.setAttribute(name, text);
}
