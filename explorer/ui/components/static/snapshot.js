// A part of the page as an SVG of plain shapes and text, or a PNG of that.
// HTML inside an SVG would be simpler, but slide and drawing programs leave it blank.
import { PLOT_TOOLS } from "./compat.js";

const SVG = "http://www.w3.org/2000/svg";
const LEFT_OUT = `.te-tools, .te-tip, .te-plane > button, ${PLOT_TOOLS}`;
const PAINTS = ["fill", "stroke", "stop-color"];
const STYLES = `fill-opacity fill-rule stroke-opacity stroke-width stroke-dasharray stroke-linecap stroke-linejoin opacity display visibility
  font-family font-size font-weight font-style text-anchor dominant-baseline paint-order vector-effect shape-rendering overflow`.split(/\s+/);
const COLOUR = /(?:rgba?|color|oklab|oklch)\([^)]*\)/g;
const DASHES = { dashed: "4 3", dotted: "2 2" };
const MARGIN = 10;
const PIXEL_RATIO = 3;
/** Browsers refuse a larger canvas. */
const [MOST_PIXELS, LONGEST_SIDE] = [16e6, 16e3];

function shape(tag, attributes = {}, ...children) {
  const made = document.createElementNS(SVG, tag);
  for (const [name, value] of Object.entries(attributes)) {
    made.setAttribute(name, typeof value === "number" ? +value.toFixed(3) : value);
  }
  made.append(...children);
  return made;
}

/** Attributes for a computed colour, in the one notation that every program reads. */
function paint(name, colour) {
  const mixed = colour.startsWith("color(srgb");
  if (!mixed && !colour.startsWith("rgb")) return { [name]: colour.replace(/^url\("[^#]*(#.*)"\)/, "url($1)") };
  const [red, green, blue, alpha = 1] = colour.match(/[\d.]+(?:e-\d+)?/g).map(Number);
  const rgb = [red, green, blue].map((part) => Math.round(mixed ? part * 255 : part));
  return { [name]: alpha ? `rgb(${rgb})` : "none", [`${name.replace("-color", "")}-opacity`]: alpha };
}

const boxOf = ({ x, y, width, height }) => ({ x, y, width, height });

/** A copy of part of an svg element, with what the page's style sheets gave it. */
function styledCopy(node) {
  if (node.nodeType === Node.TEXT_NODE) return [node.cloneNode()];
  if (node.nodeType !== Node.ELEMENT_NODE || node.matches(LEFT_OUT)) return [];
  const [copy, style] = [node.cloneNode(), getComputedStyle(node)];
  for (const name of ["style", "class"]) copy.removeAttribute(name);
  const look = Object.fromEntries(STYLES.map((name) => [name, style.getPropertyValue(name)]));
  for (const name of PAINTS) {
    for (const [key, value] of Object.entries(paint(name, style.getPropertyValue(name)))) {
      look[key] = key.endsWith("opacity") ? value * (look[key] ?? 1) : value;
    }
  }
  for (const [name, value] of Object.entries(look)) copy.setAttribute(name, value);
  copy.append(...[...node.childNodes].flatMap(styledCopy));
  return [copy];
}

/** The text between two places of a text node, and the box that it fills. */
function runOf(node, start = 0, end = node.length) {
  const range = new Range();
  range.setStart(node, start);
  range.setEnd(node, end);
  return { start, text: range.toString(), box: range.getBoundingClientRect() };
}

/** Each line of a text node, as the browser has broken it. */
function linesOf(node) {
  const lines = [];
  for (const { 0: letter, index } of node.data.matchAll(/\S/gu)) {
    const [line, next] = [lines.at(-1), runOf(node, index, index + letter.length)];
    if (line && next.box.top < line.box.top + line.box.height / 2) lines[lines.length - 1] = runOf(node, line.start, index + letter.length);
    else lines.push(next);
  }
  return lines;
}

function textOf(node, style, zoom) {
  const size = parseFloat(style.fontSize) * zoom;
  if (!size || !node.data.trim()) return [];
  const font = { "font-family": style.fontFamily, "font-size": size, "font-weight": style.fontWeight, "font-style": style.fontStyle };
  const look = { ...font, ...paint("fill", style.color), "text-anchor": "middle", lengthAdjust: "spacingAndGlyphs" };
  const upright = style.writingMode.startsWith("vertical");
  return (upright ? [runOf(node)] : linesOf(node)).map(({ text, box }) => {
    const place = `translate(${box.x + box.width / 2},${box.y + box.height / 2})${upright ? " rotate(-90)" : ""}`;
    // Its length is fixed, so that it still fits where another font stands in.
    return shape("text", { ...look, transform: place, y: size * 0.32, textLength: upright ? box.height : box.width }, text);
  });
}

/** An element's background and borders. */
function frameOf(box, style, zoom, id) {
  const outline = { ...boxOf(box), rx: Math.min(parseFloat(style.borderRadius) * zoom || 0, box.height / 2) };
  const fills = [paint("fill", style.backgroundColor)];
  const parts = [];
  const stops = style.backgroundImage.startsWith("linear-gradient") ? style.backgroundImage.match(COLOUR) : [];
  if (new Set(stops).size === 1) fills.push(paint("fill", stops[0]));
  else if (stops.length) {
    const steps = stops.map((colour, at) => shape("stop", { offset: at / (stops.length - 1), ...paint("stop-color", colour) }));
    parts.push(shape("linearGradient", { id }, ...steps));
    fills.push({ fill: `url(#${id})` });
  }
  const inset = style.backgroundClip === "content-box" ? parseFloat(style.paddingTop) + parseFloat(style.borderTopWidth) : 0;
  const filled = { ...outline, x: box.x + inset, y: box.y + inset, width: box.width - 2 * inset, height: box.height - 2 * inset };
  parts.push(...fills.filter(({ fill }) => fill !== "none").map((fill) => shape("rect", { ...filled, ...fill })));
  const pen = (side) => ({
    fill: "none",
    "stroke-width": parseFloat(style[`border${side}Width`]) * zoom,
    "stroke-dasharray": DASHES[style[`border${side}Style`]] ?? "none",
    ...paint("stroke", style[`border${side}Color`]),
  });
  if (pen("Top")["stroke-width"] && pen("Left")["stroke-width"]) parts.push(shape("rect", { ...outline, ...pen("Top") }));
  else {
    const edges = { Top: `${box.left},${box.top}H${box.right}`, Bottom: `${box.left},${box.bottom}H${box.right}`, Left: `${box.left},${box.top}V${box.bottom}` };
    for (const [side, edge] of Object.entries(edges)) if (pen(side)["stroke-width"]) parts.push(shape("path", { d: `M${edge}`, ...pen(side) }));
  }
  return parts;
}

/** The shapes that draw an element and all it holds. `ids` counts the clips and gradients. */
function shapesOf(node, ids, zoom = 1) {
  const [style, box] = [getComputedStyle(node), node.getBoundingClientRect()];
  if (node.matches(LEFT_OUT) || style.display === "none" || style.visibility === "hidden") return [];
  if (style.transform !== "none") zoom *= new DOMMatrix(style.transform).a;
  if (node instanceof SVGElement) {
    const [copy] = styledCopy(node);
    for (const side of ["width", "height"]) copy.setAttribute(side, box[side] / zoom);
    return [shape("g", { transform: `translate(${box.x},${box.y}) scale(${zoom})` }, copy)];
  }
  const inner = [...node.childNodes].flatMap((child) => {
    if (child.nodeType === Node.TEXT_NODE) return textOf(child, style, zoom);
    return child.nodeType === Node.ELEMENT_NODE ? shapesOf(child, ids, zoom) : [];
  });
  const group = shape("g", style.opacity === "1" ? {} : { opacity: style.opacity }, ...frameOf(box, style, zoom, `shade${ids.next++}`), ...inner);
  if (style.overflow === "visible") return [group];
  const id = `clip${ids.next++}`;
  group.setAttribute("clip-path", `url(#${id})`);
  return [shape("clipPath", { id }, shape("rect", boxOf(box))), group];
}

function backgroundOf(node) {
  const colour = paint("fill", getComputedStyle(node).backgroundColor);
  if (colour["fill-opacity"] === 1) return colour;
  return node.parentElement ? backgroundOf(node.parentElement) : { fill: "white" };
}

const dataUrl = (blob) =>
  new Promise((resolve) => {
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result);
    reader.readAsDataURL(blob);
  });

/** The page's upright font as a style sheet, since an image may fetch nothing. */
async function fontOf(node) {
  const family = getComputedStyle(node).fontFamily.split(",")[0];
  const faces = [...document.styleSheets].flatMap((sheet) =>
    [...sheet.cssRules]
      .filter((rule) => rule instanceof CSSFontFaceRule && rule.style.fontFamily === family && rule.style.fontStyle !== "italic")
      .map(async ({ cssText }) => {
        const [, path] = cssText.match(/url\("(.*?)"\)/);
        const file = await fetch(new URL(path, sheet.href ?? document.baseURI));
        return cssText.replace(path, await dataUrl(await file.blob()));
      }),
  );
  return (await Promise.all(faces)).join("");
}

/** An SVG file of an element, as it stands, over a `key` from elsewhere on the page. */
export async function svgOf(node, title, key) {
  const font = await fontOf(node);
  const [box, ids] = [node.getBoundingClientRect(), { next: 0 }];
  const shapes = shapesOf(node, ids);
  if (key) {
    const range = new Range();
    range.selectNodeContents(key);
    const { x, y, width, height } = range.getBoundingClientRect();
    shapes.push(shape("g", { transform: `translate(${box.x - x},${box.bottom + MARGIN - y})` }, ...[...key.children].flatMap((part) => shapesOf(part, ids))));
    Object.assign(box, { width: Math.max(box.width, width), height: box.height + MARGIN + height });
  }
  const sheet = { x: box.x - MARGIN, y: box.y - MARGIN, width: Math.ceil(box.width) + 2 * MARGIN, height: Math.ceil(box.height) + 2 * MARGIN };
  const svg = shape(
    "svg",
    { width: sheet.width, height: sheet.height, viewBox: Object.values(sheet).join(" "), "text-rendering": "geometricPrecision" },
    shape("title", {}, title),
    shape("style", {}, font),
    shape("rect", { ...sheet, ...backgroundOf(node) }),
    ...shapes,
  );
  // A name may hold control characters, which XML may not.
  // deno-lint-ignore no-control-regex
  const text = new XMLSerializer().serializeToString(svg).replace(/[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]/g, " ");
  return new Blob([text], { type: "image/svg+xml" });
}

/** An SVG file as a PNG file, sharp enough for a slide. */
export async function pngOf(svg) {
  const image = new Image();
  image.src = await dataUrl(svg);
  await image.decode();
  const { width, height } = image;
  const ratio = Math.min(PIXEL_RATIO, Math.sqrt(MOST_PIXELS / width / height), LONGEST_SIDE / Math.max(width, height));
  const canvas = new OffscreenCanvas(Math.round(width * ratio), Math.round(height * ratio));
  canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
  return canvas.convertToBlob();
}
