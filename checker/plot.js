// A channel as a plot. Each pixel's column keeps its least and greatest value, so no spike is lost.

const [PLOT_HEIGHT, LEFT, RIGHT, TOP, BOTTOM] = [150, 56, 8, 8, 22];
const SILENT_AFTER = 3; // Times the usual step between rows

function svg(name, attributes, ...children) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", name);
  for (const [key, value] of Object.entries(attributes)) node.setAttribute(key, value);
  node.append(...children);
  return node;
}

function valueTicks(low, high) {
  const rough = (high - low) / 3;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find((factor) => factor * power >= rough);
  const first = Math.ceil(low / step);
  const ticks = Array.from({ length: 5 }, (_, at) => Number(((first + at) * step).toPrecision(12)));
  return ticks.filter((tick) => tick <= high);
}

// Pairs of a time and its label.
function timeTicks(from, to, count) {
  const seconds = [1, 5, 15, 60, 300, 900, 1800, 3600, 10800, 21600, 43200];
  const steps = [...seconds, ...[1, 2, 7, 14, 28, 91, 364, 3640].map((days) => days * 86400)];
  const step = 1000 * (steps.find((each) => each * 1000 * count >= to - from) ?? steps.at(-1) * 10);
  const ticks = [];
  for (let at = Math.ceil(from / step) * step; at <= to; at += step) {
    const iso = new Date(at).toISOString();
    ticks.push([at, at % 864e5 ? iso.slice(11, step < 6e4 ? 19 : 16) : iso.slice(0, 10)]);
  }
  return ticks;
}

// `points` have an `x` that never falls, and a `y`. `span` is the first and the last `x` of all.
function plot(points, [from, to], isTimed, width) {
  let [low, high] = points.reduce(
    ([a, b], { y }) => [Math.min(a, y), Math.max(b, y)],
    [Infinity, -Infinity],
  );
  const margin = (high - low || Math.abs(high) || 1) * 0.08;
  [low, high] = [low - margin, high + margin];
  const left = (x) =>
    Math.round(LEFT + (to > from ? (x - from) / (to - from) : 0.5) * (width - LEFT - RIGHT));
  const top = (y) => (TOP + ((high - y) / (high - low)) * (PLOT_HEIGHT - TOP - BOTTOM)).toFixed(1);

  const steps = Float64Array.from(points.slice(1), ({ x }, at) => x - points[at].x)
    .filter(Boolean)
    .sort();
  const silence = SILENT_AFTER * (steps[steps.length >> 1] ?? Infinity);
  const columns = [];
  points.forEach(({ x, y }, at) => {
    const before = points[at - 1];
    const starts = !before || x - before.x > silence;
    if (starts || columns.at(-1).x !== left(x))
      columns.push({ x: left(x), starts, first: y, low: y, high: y });
    const column = columns.at(-1);
    Object.assign(column, {
      low: Math.min(column.low, y),
      high: Math.max(column.high, y),
      last: y,
    });
  });
  const path = columns.map(
    (c) =>
      `${c.starts ? "M" : "L"}${c.x} ${top(c.first)}V${top(c.low)}V${top(c.high)}V${top(c.last)}`,
  );

  const count = Math.max(2, Math.floor(width / 110));
  const across = isTimed
    ? timeTicks(from, to, count)
    : [
        [from, `row ${from + 1}`],
        [to, `row ${to + 1}`],
      ];
  const anchor = (x) => (left(x) > width - 40 ? "end" : "middle");
  return svg(
    "svg",
    { viewBox: `0 0 ${width} ${PLOT_HEIGHT}`, role: "img" },
    ...valueTicks(low, high).flatMap((y) => [
      svg("path", { class: "grid", d: `M${LEFT} ${top(y)}H${width - RIGHT}` }),
      svg(
        "text",
        { x: LEFT - 6, y: top(y), dy: 4, "text-anchor": "end" },
        `${y}`.length > 8 ? y.toPrecision(3) : `${y}`,
      ),
    ]),
    ...across.map(([x, label]) =>
      svg("text", { x: left(x), y: PLOT_HEIGHT - 6, "text-anchor": anchor(x) }, label),
    ),
    svg("path", { class: "line", d: path.join("") }),
    ...points
      .filter((each) => each.disputed)
      .slice(0, 1000)
      .map(({ x, y }) => svg("circle", { class: "altered", cx: left(x), cy: top(y), r: 3.5 })),
  );
}
