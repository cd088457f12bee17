// SVG for the traces of a plane: areas, lines, markers, text and heat maps.
// An element for each marker would take most of a frame's time, so each look is one path.
import { described } from "./patch.js";

const tenth = (pixel) => Math.round(pixel * 10) / 10;
const each = (values, index) => (Array.isArray(values) ? values[index] : values);

/** A trace's elements, described. `x` and `y` give pixels, and `paint` swaps colours for the page's own. */
export function marksOf(trace, look) {
  if (trace.type === "heatmap") return cells(trace, look);
  return { lines, markers, text }[trace.mode](trace, look);
}

function lines({ x: xs, y: ys, line = {}, fill, fillcolor, fillpattern }, { x, y, paint, hatch }) {
  let d = "";
  for (let index = 0; index < xs.length; index++) {
    if (xs[index] === null || ys[index] === null) continue;
    const joined = index && xs[index - 1] !== null && ys[index - 1] !== null;
    d += `${joined ? "L" : "M"}${tenth(x(xs[index]))},${tenth(y(ys[index]))}`;
  }
  const look = { d, stroke: paint(line.color ?? "none"), "stroke-width": line.width ?? 2, fill: "none" };
  if (line.dash) look["stroke-dasharray"] = "6 5";
  if (fill) Object.assign(look, { class: "te-area", fill: fillpattern ? hatch : fillcolor });
  return [described("path", look, "", look.fill)];
}

/** The path of one marker after a move to its centre: a polygon, or a circle if it has no `corners`. */
function outline(corners, r) {
  if (!corners) return `m${-r},0a${r},${r} 0 1 1 ${2 * r},0a${r},${r} 0 1 1 ${-2 * r},0Z`;
  const steps = corners.map((corner, at) => corner.map((reach, side) => ((reach - (corners[at - 1]?.[side] ?? 0)) * r).toFixed(2)));
  return `m${steps.join(" ")}Z`;
}

function markers({ x: xs, y: ys, marker }, { x, y, paint, corners }) {
  const looks = new Map();
  for (let index = 0; index < xs.length; index++) {
    if (xs[index] === null || ys[index] === null) continue;
    const [symbol, colour, opacity = 1] = [each(marker.symbol, index), each(marker.color, index), each(marker.opacity, index)];
    const key = symbol + colour + opacity;
    if (!looks.has(key)) {
      const [fill, stroke] = symbol.endsWith("-open") ? ["none", colour] : [colour, marker.line.color];
      const look = { class: "point", fill, stroke: paint(stroke), "stroke-width": each(marker.line.width, index), d: "" };
      const shape = outline(corners[symbol.replace("-open", "")], marker.size / 2);
      looks.set(key, { shape, opacity, look: { ...look, "fill-opacity": opacity, "stroke-opacity": opacity } });
    }
    const { look, shape } = looks.get(key);
    look.d += `M${tenth(x(xs[index]))},${tenth(y(ys[index]))}${shape}`;
  }
  return [...looks].sort(([, a], [, b]) => a.opacity - b.opacity).map(([key, { look }]) => described("path", look, "", key));
}

/** The words of a label, which comes as HTML with users' text escaped. */
export function plain(label) {
  if (!/[&<]/.test(label)) return label;
  return Object.assign(document.createElement("template"), { innerHTML: label }).content.textContent;
}

function text({ x: xs, y: ys, text: labels, textfont = {} }, { x, y, paint, textScale }) {
  const size = (textfont.size ?? 13) * textScale;
  return labels.flatMap((label, index) =>
    label.split("<br>").map((line, at, { length }) => {
      const place = { x: x(xs[index]), y: y(ys[index]) + (at - (length - 1) / 2) * size * 1.15 };
      const font = { "font-size": size, "font-weight": line.startsWith("<b>") ? 600 : 400 };
      return described("text", { ...place, ...font, "text-anchor": "middle", fill: paint(each(textfont.color, index) ?? "currentColor") }, plain(line));
    }),
  );
}

/** Each `z` is a place in a list of colours, and `colorscale` has each colour twice. */
function cells({ x: xs, y: ys, z, colorscale }, { x, y }) {
  const paths = new Map();
  z.forEach((row, up) => {
    for (let start = 0, end = 1; start < row.length; start = end++) {
      while (row[end] === row[start]) end++;
      const box = `M${x(xs[start])},${y(ys[up])}H${x(xs[end])}V${y(ys[up + 1])}H${x(xs[start])}Z`;
      if (row[start] !== null) paths.set(row[start], (paths.get(row[start]) ?? "") + box);
    }
  });
  return [...paths].map(([code, d]) => described("path", { d, class: "te-area", fill: colorscale[2 * code][1], "shape-rendering": "crispEdges" }));
}
