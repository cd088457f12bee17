// Plotly styles one SVG element a marker, which was most of the time that a slider move took.
// For a trace whose meta is "batched", Plotly keeps the data, hover and clicks, and the markers
// are drawn here: one path for each look.
import { markerLayer, toPixels } from "./compat.js";
import { element } from "./dom.js";

const polygon = (corners) => (x, y, r) =>
  `M${corners.map(([across, down]) => `${(x + across * r).toFixed(1)},${(y + down * r).toFixed(1)}`).join("L")}Z`;

const star = Array.from({ length: 10 }, (_, corner) => {
  const [reach, angle] = [corner % 2 ? 0.55 : 1.4, (corner * Math.PI) / 5];
  return [reach * Math.sin(angle), -reach * Math.cos(angle)];
});

const SHAPES = {
  circle: (x, y, r) => `M${(x - r).toFixed(1)},${y.toFixed(1)}a${r},${r} 0 1 1 ${2 * r},0a${r},${r} 0 1 1 ${-2 * r},0Z`,
  square: polygon([[-0.9, -0.9], [0.9, -0.9], [0.9, 0.9], [-0.9, 0.9]]),
  diamond: polygon([[0, -1.3], [1.3, 0], [0, 1.3], [-1.3, 0]]),
  "triangle-up": polygon([[0, -1.25], [1.2, 0.8], [-1.2, 0.8]]),
  "triangle-down": polygon([[0, 1.25], [-1.2, -0.8], [1.2, -0.8]]),
  star: polygon(star),
};

/** The trace as Plotly should have it. */
export function withoutMarkers(trace) {
  if (trace.meta !== "batched") return trace;
  const { marker, ...rest } = trace;
  return { ...rest, mode: "none", hoveron: "points" };
}

/** Call whenever Plotly has drawn. The markers join its own layer, so they pan and clip with it. */
export function drawMarkers(plot, traces) {
  plot.querySelector(".te-markers")?.remove();
  const paths = traces.filter((trace) => trace.meta === "batched").flatMap((trace) => pathsOf(trace, toPixels(plot)));
  if (paths.length) markerLayer(plot)?.after(element("g", { class: "te-markers" }, ...paths));
}

function pathsOf({ x, y, marker }, pixels) {
  const of = (values, index) => (Array.isArray(values) ? values[index] : values);
  const looks = new Map();
  for (let index = 0; index < x.length; index++) {
    if (x[index] === null || y[index] === null) continue;
    const [symbol, colour, opacity = 1, width] = [marker.symbol, marker.color, marker.opacity, marker.line.width].map(
      (values) => of(values, index),
    );
    const key = `${symbol}${colour}${opacity}`;
    if (!looks.has(key)) {
      const paint = symbol.endsWith("-open") ? { fill: "none", stroke: colour } : { fill: colour, stroke: marker.line.color };
      looks.set(key, { ...paint, opacity, "stroke-width": width, class: "point", d: "" });
    }
    looks.get(key).d += SHAPES[symbol.replace("-open", "")](...pixels(x[index], y[index]), marker.size / 2);
  }
  return [...looks.values()].sort((a, b) => a.opacity - b.opacity).map((look) => element("path", look));
}
