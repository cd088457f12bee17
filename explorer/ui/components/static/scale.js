// An axis of figures/common/axes.py: from values to pixels, and round ticks for any zoom.

const [MINUTE, HOUR, DAY] = [6e4, 36e5, 864e5];
const TIME_STEPS = [1e3, 5e3, 15e3, MINUTE, 5 * MINUTE, 15 * MINUTE, HOUR, 3 * HOUR, 6 * HOUR, DAY, 2 * DAY, 7 * DAY, 14 * DAY];
const MONTH = 30.44 * DAY;

/** The least of 1, 2 or 5 times a power of ten that is `least` or more. */
function roundStep(least) {
  const unit = 10 ** Math.floor(Math.log10(least));
  return unit * [1, 2, 5, 10].find((times) => times * unit >= least * 0.999);
}

function multiples(step, low, high) {
  const first = Math.ceil(low / step);
  return Array.from({ length: Math.min(Math.floor(high / step) - first + 1, 100) }, (_, at) => (first + at) * step || 0);
}

const formats = new Map();

/** Making a format takes longer than drawing a plot, so each is kept. */
function format(Kind, options) {
  const key = JSON.stringify(options);
  if (!formats.has(key)) formats.set(key, new Kind("en", options));
  return formats.get(key).format;
}

function numberTicks(axis, low, high, least) {
  const step = roundStep(least);
  const largest = Math.max(-low, high);
  const digits = Math.min(Math.max(Math.ceil(Math.log10(largest / step)) + 2, 1), 15);
  const notation = axis.exponentformat === "B" ? "compact" : largest >= 1e15 || largest < 1e-5 ? "scientific" : "standard";
  const style = axis.tickformat?.endsWith("%") ? "percent" : "decimal";
  const write = format(Intl.NumberFormat, { notation, style, maximumSignificantDigits: digits, useGrouping: largest >= 1e4 });
  return multiples(step, low, high).map((value) => {
    const number = write(Math.abs(value)).replace("K", "k").replace("E", "e").replace(/^0e0/, "0");
    return [value, `${value < 0 ? "−" : ""}${axis.tickprefix ?? ""}${number}${axis.ticksuffix ?? ""}`];
  });
}

function dateTicks(low, high, least) {
  const ticks = (values, parts) => {
    const write = format(Intl.DateTimeFormat, { timeZone: "UTC", hourCycle: "h23", ...parts });
    return values.filter((value) => Math.abs(value) < 8.64e15).map((value) => [value, write(value)]);
  };
  const step = TIME_STEPS.find((length) => length >= least * 1.5);
  if (step) {
    const time = { hour: "2-digit", minute: "2-digit", second: step < MINUTE ? "2-digit" : undefined };
    return ticks(multiples(step, low, high), { month: "short", day: "numeric", ...(step < DAY ? time : { year: "numeric" }) });
  }
  const months = [1, 2, 3, 6].find((count) => count * MONTH >= least * 1.2) ?? 12 * Math.max(roundStep(least / MONTH / 12), 1);
  const [first, last] = [low, high].map((time) => 1970 * 12 + time / MONTH);
  const starts = multiples(months, first - 2, last + 2).map((month) => new Date(0).setUTCFullYear(0, month));
  return ticks(starts, { year: "numeric", month: months < 12 ? "short" : undefined });
}

/** [value, label as HTML] for the ticks within `range`, about `most` of them. */
export function ticksOf(axis, [low, high], most) {
  const least = (high - low) / Math.max(most, 2);
  let ticks = axis.ticktext && axis.tickvals.map((value, at) => [value, axis.ticktext[at]]);
  ticks ??= axis.type === "date" ? dateTicks(low, high, least) : numberTicks(axis, low, high, least);
  // Below this lies the lane for missing values, which has no numbers.
  const lowest = Math.max(low, axis.tick0 ?? low);
  return ticks.filter(([value]) => lowest <= value && value <= high);
}

/** The function from a value to its pixel, with the reverse as `invert`. */
export function scale([low, high], start, end) {
  const slope = (end - start) / (high - low);
  // A browser drops a shape whose corners are millions of pixels away.
  const pixel = (value) => Math.min(Math.max(start + (value - low) * slope, -1e5), 1e5);
  return Object.assign(pixel, { invert: (at) => low + (at - start) / slope });
}
