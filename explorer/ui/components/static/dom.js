// What the components share.

/** The object that lives as long as this component does: made once, then updated in place. */
export function instance(component, Kind) {
  const parent = component.parentElement;
  if (!parent.view || parent.view.owner !== component.key) {
    parent.view?.root.remove();
    parent.view = new Kind();
    parent.view.owner = component.key;
    parent.append(parent.view.root);
  }
  parent.view.update(component);
  return () => {
    parent.view?.close?.();
    parent.view?.root.remove();
    parent.view = null;
  };
}

/** An element. Children that are strings become text, never markup. */
export function element(tag, attributes = {}, ...children) {
  const made = ["svg", "g", "path", "rect", "text", "pattern"].includes(tag)
    ? document.createElementNS("http://www.w3.org/2000/svg", tag)
    : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

/** Data comes as JSON from a server that remembers it so, and as an object from a film. */
export const parsed = (data) => (typeof data === "string" ? JSON.parse(data) : data);

export const cssLength = (length) => (typeof length === "number" ? `${length}px` : length);

/** The event by which a plot lights a path in a tree: its detail is {tree, path}. */
export const LIGHT = "tree-explorer:light";
