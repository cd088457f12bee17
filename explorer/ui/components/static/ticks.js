// Plotly prints every tick that a figure names, however little room the screen leaves them.
import { noteLabels, tickLabels } from "./compat.js";

const GAP = 3;

const crowd = (a, b) => a.left < b.right + GAP && b.left < a.right + GAP && a.top < b.bottom && b.top < a.bottom;

/** Hide each level tick label that would run into a note or another label. An axis's end goes first. */
export function thinTicks(plot) {
  const kept = [...noteLabels(plot)].map((note) => note.getBoundingClientRect());
  const level = [...tickLabels(plot)].filter((label) => !label.getCTM()?.b);
  const boxes = new Map(level.map((label) => [label, label.getBoundingClientRect()]));
  for (const label of new Set([...level.slice(-1), ...level])) {
    const box = boxes.get(label);
    const fits = !kept.some((other) => crowd(box, other));
    label.style.visibility = fits ? "" : "hidden";
    if (fits) kept.push(box);
  }
}
