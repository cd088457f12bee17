// Plotly styles one SVG element a marker, which was most of the time that a slider move took.
// For a trace whose meta is "batched", Plotly keeps the data, hover and clicks, and the markers
// are drawn here: one path for each look.
import { markerLayer, toPixels } from "./compat.js";
import { element } from "./dom.js";

/** The SVG path of one marker: a polygon, or a circle if it has no `corners`. */
function outline(corners, x, y, r) {
  if (!corners) return `M${(x - r).toFixed(1)},${y.toFixed(1)}a${r},${r} 0 1 1 ${2 * r},0a${r},${r} 0 1 1 ${-2 * r},0Z`;
  return `M${corners.map(([across, down]) => `${(x + across * r).toFixed(1)},${(y + down * r).toFixed(1)}`).join("L")}Z`;
}

/** The trace as Plotly should have it. */
export function withoutMarkers(trace) {
  if (trace.meta !== "batched") return trace;
  const { marker: _, ...rest } = trace;
  return { ...rest, mode: "none", hoveron: "points" };
}

/** Call whenever Plotly has drawn. The markers join its own layer, so they pan and clip with it. */
export function drawMarkers(plot, traces, corners) {
  plot.querySelector(".te-markers")?.remove();
  const paths = traces.filter((trace) => trace.meta === "batched").flatMap((trace) => pathsOf(trace, toPixels(plot), corners));
  if (paths.length) markerLayer(plot)?.after(element("g", { class: "te-markers" }, ...paths));
}

function pathsOf({ x, y, marker }, pixels, corners) {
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
    looks.get(key).d += outline(corners[symbol.replace("-open", "")], ...pixels(x[index], y[index]), marker.size / 2);
  }
  return [...looks.values()].sort((a, b) => a.opacity - b.opacity).map((look) => element("path", look));
}
