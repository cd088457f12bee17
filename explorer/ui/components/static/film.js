// Unpacks the frames of figures/frames/film.py, and draws their views. It needs no Streamlit.
import html from "./html.js";
import plane from "./plane.js";
import tree from "./tree.js";

export const VIEWS = { html, plane, tree };

export class Film {
  parts = [];
  frames = new Map();
  unpacked = new Map();

  constructor(packed) {
    if (packed) this.add(packed);
  }

  /** Take in the next output of a Packer. */
  add({ parts, frames }) {
    this.parts = this.parts.concat(parts);
    for (const [name, frame] of Object.entries(frames)) this.frames.set(name, frame);
  }

  /** The data of each view, or undefined. What two frames share is one object, so views can skip it. */
  frame(name) {
    return this.unpack(this.frames.get(name));
  }

  unpack(value) {
    if (Array.isArray(value)) return value[0]?.constructor === Object ? value.map((item) => this.unpack(item)) : value;
    if (value?.constructor !== Object) return value;
    if ("$part" in value) {
      if (!this.unpacked.has(value.$part)) this.unpacked.set(value.$part, this.unpack(this.parts[value.$part]));
      return this.unpacked.get(value.$part);
    }
    if ("$columns" in value) {
      const columns = value.$columns.map((column) => this.unpack(column));
      return columns[0].map((_, row) => columns.map((column) => column[row]));
    }
    return Object.fromEntries(Object.entries(value).map(([name, item]) => [name, this.unpack(item)]));
  }
}

/** Draw a view of one of the VIEWS in an element, or update it in place. `send(name, value)` hears its clicks. */
export function show(kind, parentElement, data, send = () => {}) {
  return VIEWS[kind]({ parentElement, key: kind, data, setTriggerValue: send });
}
