// Moves a tree's cards from where they stood to where they now are, so that the eye sees it grow.
import { branchShape } from "./cards.js";

const TIMING = { duration: 240, easing: "cubic-bezier(0.2, 0.7, 0.3, 1)" };
const MOST_CARDS = 120;

export class Glide {
  /** By path, how far from its place each card set out, in the drawing's pixels. */
  offsets = new Map();
  running = [];

  /** By path, where on the screen the top middle of each card is at this moment. */
  places(drawn, { x, y, scale }) {
    const left = 1 - (this.running[0]?.effect.getComputedTiming().progress ?? 1);
    return new Map(
      [...drawn].map(([path, { node }]) => {
        const [right, down] = this.offsets.get(path) ?? [0, 0];
        return [path, [x + (node.x + node.width / 2 + right * left) * scale, y + (node.y + down * left) * scale]];
      }),
    );
  }

  /** Start from these `places`. A new card comes out of its nearest ancestor that had one. */
  from(places, drawn, { x, y, scale }, sideways) {
    this.offsets = new Map();
    for (const animation of this.running.splice(0)) animation.cancel();
    const animate = (part, keyframes) => this.running.push(part.animate(keyframes, TIMING));
    if (!places.size || drawn.size > MOST_CARDS || matchMedia("(prefers-reduced-motion: reduce)").matches) return;
    const starts = new Map();
    for (const [path, { node, parts }] of drawn) {
      let known = path;
      while (!places.has(known)) known = known.slice(0, -1);
      const [across, top] = places.get(known);
      const [right, down] = [(across - x) / scale - node.width / 2 - node.x, (top - y) / scale - node.y].map(Math.round);
      const start = { ...node, x: node.x + right, y: node.y + down };
      starts.set(path, start);
      const [card, line] = parts;
      const appear = known === path ? {} : { opacity: [0.3, 1] };
      if (Math.hypot(right, down) > 1.5) {
        this.offsets.set(path, [right, down]);
        animate(card, { translate: [`${right}px ${down}px`, "0 0"], ...appear });
      }
      const parent = path.slice(0, -1);
      if (!line || !(this.offsets.has(path) || this.offsets.has(parent))) continue;
      const [before, after] = [branchShape(starts.get(parent), start, sideways), branchShape(drawn.get(parent).node, node, sideways)];
      animate(line, { d: [before, after].map(({ d }) => `path("${d}")`) });
    }
  }
}
