// Builds elements, and brings the page up to date. Text only ever becomes a text node or an attribute's value.

const SHAPES = new Set(["svg", "path", "line", "text", "circle"]);

export const $ = (selector) => document.querySelector(selector);

// `h("a.link", {href}, "text")`. Children that are false or absent are left out.
export function h(name, ...children) {
  const [tag, ...classes] = name.split(".");
  const node = SHAPES.has(tag) ? document.createElementNS("http://www.w3.org/2000/svg", tag) : document.createElement(tag);
  if (classes.length) node.classList.add(...classes);
  for (const child of children.flat(Infinity)) {
    if (child === false || child === null || child === undefined) continue;
    if (child.constructor === Object) Object.entries(child).forEach(([key, value]) => node.setAttribute(key, value));
    else node.append(child);
  }
  return node;
}

// An element with a `data-key` stands for one thing, such as a campaign, and is never reused for another.
const keyOf = (node) => node.dataset?.key ?? node.nodeName;

// Changes only what differs, so that focus, selection and a click in progress outlive a refresh.
export function patch(old, fresh) {
  if (old.nodeType === Node.TEXT_NODE) return old.data === fresh.data || (old.data = fresh.data);
  for (const { name } of [...old.attributes]) if (!fresh.hasAttribute(name)) old.removeAttribute(name);
  for (const { name, value } of fresh.attributes) if (old.getAttribute(name) !== value) old.setAttribute(name, value);
  const unused = Map.groupBy(old.childNodes, keyOf);
  const children = [...fresh.childNodes].map((child) => {
    const same = unused.get(keyOf(child))?.shift();
    if (same) patch(same, child);
    return same ?? child;
  });
  for (const child of [...unused.values()].flat()) child.remove();
  children.forEach((child, index) => {
    if (old.childNodes[index] !== child) old.insertBefore(child, old.childNodes[index] ?? null);
  });
}

// The keys of all keyed elements, which differ as soon as a row has come, gone or moved.
export const arrangement = (root) => [...root.querySelectorAll("[data-key]")].map(keyOf).join("\n");
