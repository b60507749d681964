// A small virtual DOM: `h` builds a tree, and `render` makes the page match it. A string only ever becomes a
// text node or an attribute's value, so no text from a pack can become markup.

/** @typedef {{selector: string, props: Record<string, any>, children: (VNode | string)[]}} VNode */
/** @typedef {VNode | string | number | false | null | undefined | Child[]} Child */

const SVG_NAMESPACE = "http://www.w3.org/2000/svg";
const DOM_PROPERTIES = new Set(["value", "checked", "selected"]);
/** @type {WeakMap<Node, VNode>} */
const treeByNode = new WeakMap();

/**
 * Each of `props` becomes an attribute, except for these:
 * - `key` tells an element from its siblings between two renders.
 * - `onclick` and the like are event handlers. `onmount` is called with the element once it is on the page.
 * - `tooltip` is a function that returns the tooltip's content.
 * - `class` maps class names to whether they apply, and `style` maps CSS properties to their values.
 * @param {string} selector Such as "div.card.small".
 * @param {Record<string, any> | null} [props]
 * @param {Child[]} children
 * @returns {VNode}
 */
export function h(selector, props, ...children) {
  return { selector, props: props ?? {}, children: flatten(children) };
}

/** @param {Element} parent @param {Child} content */
export function render(parent, content) {
  patchChildren(parent, flatten([content]));
}

/** The props of an element that a screen reader should read as `name`, such as an icon. @param {string} name */
export function pictureOf(name) {
  return { role: "img", "aria-label": name };
}

/** @param {Node} node */
export function propsOf(node) {
  return treeByNode.get(node)?.props ?? {};
}

/** @param {string} id */
export function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @param {string} selector @param {ParentNode} [root] */
export function queryAll(selector, root = byId("app")) {
  return /** @type {HTMLElement[]} */ ([...root.querySelectorAll(selector)]);
}

/** @param {Child[]} children @returns {(VNode | string)[]} */
function flatten(children) {
  return children.flatMap((child) => {
    if (Array.isArray(child)) return flatten(child);
    return typeof child === "number" ? String(child) : child || [];
  });
}

/** @param {VNode | string | undefined} tree */
function matchKey(tree) {
  return typeof tree === "object" ? `${tree.selector} ${tree.props.key}` : "";
}

/**
 * Reuses the existing nodes, so that focus, scrolling and transitions survive.
 * @param {Element} parent @param {(VNode | string)[]} trees
 */
function patchChildren(parent, trees) {
  /** @type {Map<string, ChildNode[]>} */
  const reusable = new Map();
  for (const node of [...parent.childNodes].reverse()) {
    const key = node instanceof Text || treeByNode.has(node) ? matchKey(treeByNode.get(node)) : "foreign";
    (reusable.get(key) ?? reusable.set(key, []).get(key))?.push(node);
  }
  const nodes = trees.map((tree) =>
    patchNode(reusable.get(matchKey(tree))?.pop() ?? createNode(tree, parent), tree),
  );
  for (const node of [...reusable.values()].flat()) node.remove();
  let next = parent.firstChild;
  for (const node of nodes) {
    if (node === next) next = node.nextSibling;
    else parent.insertBefore(node, next);
  }
}

/** @param {VNode | string} tree @param {Element} parent */
function createNode(tree, parent) {
  if (typeof tree === "string") return new Text();
  const [tag] = tree.selector.split(".");
  const isSvg = tag === "svg" || parent.namespaceURI === SVG_NAMESPACE;
  const element = isSvg ? document.createElementNS(SVG_NAMESPACE, tag) : document.createElement(tag);
  if (tree.props.onmount) queueMicrotask(() => element.isConnected && tree.props.onmount(element));
  return element;
}

/** @param {ChildNode} node @param {VNode | string} tree */
function patchNode(node, tree) {
  if (typeof tree === "string") {
    if (node.nodeValue !== tree) node.nodeValue = tree;
  } else if (treeByNode.get(node) !== tree) {
    const [element, old] = [/** @type {HTMLElement} */ (node), propsOf(node)];
    treeByNode.set(node, tree);
    const classes = Object.keys(tree.props.class ?? {}).filter((name) => tree.props.class[name]);
    setAttribute(element, "class", [...tree.selector.split(".").slice(1), ...classes].join(" ") || undefined);
    for (const name of Object.keys({ ...old, ...tree.props }))
      setProp(element, name, tree.props[name], old[name]);
    patchChildren(element, tree.children);
  }
  return node;
}

/** @param {HTMLElement} element @param {string} name @param {any} value @param {any} old */
function setProp(element, name, value, old) {
  if (value === old || name === "key" || name === "tooltip" || name === "class") return;
  if (name === "style") {
    for (const property of Object.keys({ ...old, ...value })) {
      element.style.setProperty(property, value?.[property] ?? "");
    }
  } else if (name.startsWith("on")) {
    // A handler's result is dropped, since `false` would cancel the event, such as a click on a link.
    Object.assign(element, { [name]: value ? (/** @type {Event} */ event) => void value(event) : null });
  } else if (DOM_PROPERTIES.has(name)) {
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
