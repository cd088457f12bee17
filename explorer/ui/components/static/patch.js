// Draws from descriptions of elements, changing only what differs from the last description.
// It never reads the page, and what it leaves alone need not be styled or laid out again.
import { element } from "./dom.js";

/** By parent element: its children with their descriptions, by key. */
const drawn = new WeakMap();

/** A description. `content` is text or more descriptions, and `key` tells it from siblings with its tag. */
export const described = (tag, attributes, content = "", key = "") => ({ tag, attributes, content, key });

/** Give `parent` these children, and return their elements. */
export function patch(parent, descriptions) {
  const [before, now] = [drawn.get(parent) ?? new Map(), new Map()];
  const counts = new Map();
  for (const description of descriptions) {
    const kind = `${description.tag} ${description.key}`;
    counts.set(kind, (counts.get(kind) ?? 0) + 1);
    const key = `${counts.get(kind)} ${kind}`;
    now.set(key, { description, made: updated(before.get(key), description) });
  }
  for (const [key, { made }] of before) if (!now.has(key)) made.remove();
  drawn.set(parent, now);
  let next = parent.firstChild;
  return [...now.values()].map(({ made }) => {
    if (made === next) next = made.nextSibling;
    else parent.insertBefore(made, next);
    return made;
  });
}

function updated(old, { tag, attributes, content }) {
  const made = old?.made ?? element(tag);
  const was = old?.description ?? described(tag, {});
  for (const name in was.attributes) if (!(name in attributes)) made.removeAttribute(name);
  for (const name in attributes) if (attributes[name] !== was.attributes[name]) made.setAttribute(name, attributes[name]);
  if (Array.isArray(content)) patch(made, content);
  else if (content !== was.content) made.textContent = content;
  return made;
}
