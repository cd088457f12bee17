// The drawing canvas's picture: regions, axes, points and the tool's reach.

const MARGIN = { left: 40, bottom: 34, rest: 10 };
const TICKS = [0, 20, 40, 60, 80, 100];

const sideOf = (canvas) => canvas.clientWidth - MARGIN.left - MARGIN.rest;

/** Where a pointer is, in steps of the grid. */
export function placeOf({ clientX, clientY }, canvas, steps) {
  const { left, top } = canvas.getBoundingClientRect();
  const side = sideOf(canvas);
  const shares = [(clientX - left - MARGIN.left) / side, 1 - (clientY - top - MARGIN.rest) / side];
  return shares.map((share) => share * (steps - 1));
}

export function paint(canvas, data, points, tool) {
  const side = sideOf(canvas);
  if (side <= 0) return;
  const theme = getComputedStyle(canvas);
  canvas.width = canvas.clientWidth * devicePixelRatio;
  canvas.height = canvas.clientHeight * devicePixelRatio;
  const pen = canvas.getContext("2d");
  pen.scale(devicePixelRatio, devicePixelRatio);
  // From the data's units, 0 to 100, to pixels.
  const across = (x) => MARGIN.left + (x / 100) * side;
  const up = (y) => MARGIN.rest + (1 - y / 100) * side;
  const box = ([left, right, bottom, top]) => {
    const [x, y] = [across(left ?? 0), up(top ?? 100)];
    return [x, y, across(right ?? 100) - x, up(bottom ?? 0) - y];
  };

  for (const region of data.regions ?? []) {
    pen.fillStyle = pen.strokeStyle = region[4];
    pen.globalAlpha = 0.2;
    pen.fillRect(...box(region));
    pen.globalAlpha = 0.6;
    pen.strokeRect(...box(region));
  }
  pen.globalAlpha = 1;
  pen.strokeStyle = theme.getPropertyValue("--te-muted");
  pen.strokeRect(...box([]));

  pen.fillStyle = theme.color;
  pen.font = `12px ${theme.fontFamily}`;
  pen.textBaseline = "middle";
  pen.textAlign = "center";
  for (const tick of TICKS) {
    pen.fillText(tick, across(tick), up(0) + 12);
    pen.fillText(tick, across(0) - 14, up(tick));
  }
  pen.font = `600 13px ${theme.fontFamily}`;
  pen.fillText("x", across(50), up(0) + 24);
  pen.fillText("y", across(0) - 30, up(50));

  const unit = 100 / (data.steps - 1);
  const test = new Set((data.test ?? []).map((row) => `${data.points[row]}`));
  const size = points.length > 600 ? 3 : 4;
  pen.lineWidth = 1.5;
  for (const point of points) {
    const [code, x, y] = [point[0], across(point[1] * unit), up(point[2] * unit)];
    const { colour, corners } = data.brushes[code];
    pen.beginPath();
    if (!corners) pen.arc(x, y, size, 0, 2 * Math.PI);
    for (const [dx, dy] of corners ?? []) pen.lineTo(x + dx * size, y + dy * size);
    pen.closePath();
    pen.fillStyle = pen.strokeStyle = colour;
    if (test.has(`${point}`)) pen.stroke();
    else pen.fill();
  }

  if (data.outline) {
    pen.lineWidth = 3;
    pen.strokeStyle = theme.getPropertyValue("--te-accent");
    pen.strokeRect(...box(data.outline));
  }
  if (tool) {
    const [x, y] = tool.place;
    pen.lineWidth = 2;
    pen.strokeStyle = tool.colour ?? theme.color;
    pen.setLineDash(tool.colour ? [] : [4, 3]);
    pen.beginPath();
    pen.arc(across(x * unit), up(y * unit), (tool.reach * unit * side) / 100, 0, 2 * Math.PI);
    pen.stroke();
  }
}
