// Descriptions of the elements for a scene from figures/tree/scene.py.
import { described } from "./patch.js";

const BORDER = 1;

/** A card's small picture, with one path for each colour: an element for each block is slow to style. */
function sketch({ sketch: blocks, sketchHeight }) {
  const paths = new Map();
  for (const [x, y, width, height, fill] of blocks) paths.set(fill, `${paths.get(fill) ?? ""}M${x},${y}h${width}v${height}H${x}Z`);
  const frame = { class: sketchHeight ? "te-sketch" : "te-mix", viewBox: "0 0 1 1", preserveAspectRatio: "none", height: sketchHeight || 6 };
  return described("svg", frame, [...paths].map(([fill, d]) => described("path", { d, fill }, "", fill)));
}

function card(node, ...more) {
  const about = node.folded ? `Folded: ${node.title[0].slice(1)}. Click to unfold.\n${node.about}` : node.about;
  const attributes = {
    class: `te-node${node.leaf ? " te-leaf" : ""}${node.folded ? " te-folded" : ""}`,
    role: "treeitem",
    tabindex: -1,
    title: about,
    "data-path": node.path,
    "aria-level": node.path.length + 1,
    "aria-label": node.branch ? `If ${node.branch}: ${about}` : about,
    style:
      `left:${node.x}px;top:${node.y}px;width:${node.width}px;height:${node.height}px;` +
      `--fill:${node.fill};--colour:${node.colour}`,
  };
  if (!node.leaf) attributes["aria-expanded"] = !node.folded;
  const parts = [described("b", {}, node.title.join("\n")), described("span", {}, node.notes.join("\n")), sketch(node)];
  return described("div", attributes, [...parts, ...more], node.path);
}

/** The path from a parent to its child, and the place of the word on it. */
export function branchShape(parent, child, sideways) {
  const side = child.path.endsWith("L") ? -1 : 1;
  let d, left, top;
  if (sideways) {
    const [x0, y0] = [parent.x + parent.width, parent.y + parent.height / 2 + side * 8];
    const [x1, y1] = [child.x, child.y + child.height / 2];
    // Turn just before the child, past any wider cards on the parent's level.
    const turn = Math.max(x0, x1 - 52);
    d = `M${x0},${y0}H${turn}C${turn + 22},${y0} ${turn + 4},${y1} ${x1},${y1}`;
    [left, top] = [x1 - Math.min(25, (x1 - x0) / 2), y1 + side * (child.branchWidth / 2 + (child.branch.length > 3 ? 15 : 8))];
  } else {
    const [x1, y1] = [child.x + child.width / 2, child.y];
    const x0 = parent.x + parent.width / 2 + (side * parent.width) / 8;
    const y0 = parent.y + parent.height;
    const turn = Math.max(y0, y1 - 58);
    const middle = turn + (y1 - turn) * 0.42;
    d = `M${x0},${y0}V${turn}C${x0},${middle + 4} ${x1},${middle - 4} ${x1},${y1}`;
    [left, top] = [x1 + (x0 - x1) * 0.08, y1 - Math.min(16, 4 + (y1 - turn) / 4)];
  }
  return { d, left, top };
}

/** A node's card and, unless it is the root, the line to it. The word on that line moves with the card. */
export function nodeParts(node, parent, sideways) {
  if (!parent) return [card(node)];
  const { d, left, top } = branchShape(parent, node, sideways);
  const style = `left:${left - node.x - BORDER}px;top:${top - node.y - BORDER}px`;
  const word = described("i", { class: "te-word", "aria-hidden": true, style }, node.branch);
  return [card(node, word), described("path", { d, "stroke-width": node.branchWidth }, "", node.path)];
}
