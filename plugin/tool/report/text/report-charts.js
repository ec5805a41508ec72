// The charts, as SVG.
/* global svg, figure, shortFigure, duration, levelName, report */
/* exported ecmChart, offloadChart, sizeChart, scalingChart, rooflineChart */

// Maps values from LOW to HIGH onto the pixels from START to END.
function logScale(low, high, start, end) {
  const scale = (value) => start + (end - start) * Math.log(value / low) / Math.log(high / low);
  const decades = Math.log10(high / low);
  const step = Math.max(1, Math.ceil(decades / 7));
  scale.ticks = [];
  for (let power = Math.floor(Math.log10(low)); 10 ** power <= high; power += step) {
    scale.ticks.push(...(decades < 2.5 ? [1, 2, 5] : [1]).map((digit) => digit * 10 ** power));
  }
  scale.ticks = scale.ticks.filter((tick) => tick >= low && tick <= high);
  return Object.assign(scale, { low, high, start, end });
}

function linearScale(most, start, end) {
  const power = 10 ** Math.floor(Math.log10(most / 4));
  const step = power * [1, 2, 5, 10].find((digit) => digit * power >= most / 5);
  const steps = Math.ceil(most / step);
  const scale = (value) => start + (end - start) * value / (steps * step);
  scale.ticks = Array.from({ length: steps + 1 }, (unused, tick) => tick * step);
  return Object.assign(scale, { start, end });
}

const label = (x, y, anchor, text, style = '') =>
  svg('text', { x, y, 'text-anchor': anchor, class: style }, text);
const segment = (x1, y1, x2, y2, style) => svg('line', { x1, y1, x2, y2, class: style });
const circle = (cx, cy, r, style, hint) =>
  svg('circle', { cx, cy, r, class: style }, hint && svg('title', {}, hint));
const polyline = (points, style) => svg('polyline', { points: points.join(' '), class: style });

function chart(name, width, height, ...children) {
  return svg('svg', { viewBox: `0 0 ${width} ${height}`, role: 'group', 'aria-label': name },
    children);
}

function axes(x, y, xTitle) {
  return [
    y.ticks.map((tick) => [segment(x.start, y(tick), x.end, y(tick), 'grid'),
      label(x.start - 5, y(tick) + 4, 'end', shortFigure(tick))]),
    x.ticks.map((tick) => [segment(x(tick), y.start, x(tick), y.start + 4, 'grid'),
      label(x(tick), y.start + 15, 'middle', shortFigure(tick))]),
    segment(x.start, y.start, x.end, y.start, 'grid'),
    label((x.start + x.end) / 2, y.start + 29, 'middle', xTitle),
  ];
}

// Each of BARS has a name, a value, a tone and the text after it.
function barChart(title, bars) {
  const most = Math.max(...bars.map(([, value]) => value)) || 1;
  const [left, length, pitch] = [135, 400, 19];
  return chart(title, 660, pitch * bars.length, bars.map(([name, value, tone, text], row) => {
    const width = Math.max(1, length * value / most);
    const y = pitch * row;
    return [label(left - 8, y + 13, 'end', name, tone ? '' : 'strong'),
      svg('rect', { x: left, y: y + 3, width, height: 13, rx: 2, class: tone }),
      label(left + width + 6, y + 13, 'start', text, 'strong')];
  }));
}

function ecmChart(loop) {
  const caches = loop.links.length;
  const bar = (name, cycles, tone, more = '') => [name, cycles, tone, figure(cycles) + more];
  return barChart('ECM terms', [
    bar('T_OL, in the core', loop.tOl, 'core'),
    bar('T_nOL, loads', loop.tNol, 'L1'),
    ...loop.links.map(([bytes, cycles], level) =>
      bar(`${levelName(level, caches)}–${levelName(level + 1, caches)}`, cycles,
        levelName(level + 1, caches), ` for ${figure(bytes)} B`)),
    ...loop.penalties.map((cycles, kind) => bar(report.penalties[kind], cycles, 'penalty'))
      .filter(([name, cycles]) => name && cycles),
    bar(loop.cores > 1 ? `On ${loop.cores} cores` : 'Prediction', loop.cycles, ''),
  ]);
}

function offloadChart({ seconds, cores }) {
  const bars = [[`CPU, ${cores} cores`, 'core'], ['GPU kernels', 'L1'], ['Transfers', 'memory']];
  return barChart('Times of offloading',
    bars.map(([name, tone], at) => [name, seconds[at], tone, duration(seconds[at])]));
}

function curve(points, x, y, describe) {
  return [polyline(points.map(([at, value]) => [x(at), y(value)]), 'line'),
    points.map((point) =>
      circle(x(point[0]), y(point[1]), 2.5, `point ${point[2]}`, describe(point)))];
}

// Marks where each layer condition breaks.  A label that would cover another is left out.
function conditionMarkers(loop, symbol, x, y) {
  const marks = loop.thresholds.filter(([name]) => name === symbol)
    .flatMap(([, footprint, whole, limits]) =>
      limits.map((limit, level) => ({ footprint, whole, limit, level })))
    .filter(({ limit }) => limit >= x.low && limit <= x.high)
    .sort((a, b) => a.limit - b.limit);
  const labelled = [-Infinity, -Infinity];
  return marks.map(({ footprint, whole, limit, level }) => {
    const name = levelName(level, loop.links.length);
    const row = Number(!whole);
    const free = x(limit) - labelled[row] > (whole ? 28 : 18);
    if (free) labelled[row] = x(limit);
    return svg('g', { class: name },
      svg('title', {}, `${footprint} bytes fit ${name} up to ${symbol} = ${limit}`),
      segment(x(limit), y.start, x(limit), 13 + 11 * row, whole ? 'marker whole' : 'marker'),
      free && label(x(limit), 10 + 11 * row, 'middle', whole ? `all ${name}` : name, 'toned'));
  });
}

function sizeChart(loop, sweep) {
  const points = sweep.points.filter(([, cycles]) => cycles > 0);
  if (points.length < 2) return null;
  const times = points.map(([, cycles]) => cycles);
  const [least, most] = [Math.min(...times), Math.max(...times)];
  const x = logScale(points[0][0], points[points.length - 1][0], 36, 312);
  const y = most > 50 * least ? logScale(least, most, 156, 28) : linearScale(most, 156, 28);
  const now = points.find(([at]) =>
    loop.sizes.some(([name, value]) => name === sweep.name && value === at));
  return chart('Cycles against size', 325, 190, axes(x, y, sweep.name),
    conditionMarkers(loop, sweep.name, x, y),
    curve(points, x, y, ([at, cycles, bound]) =>
      `${sweep.name} = ${at}: ${figure(cycles)} cycles, ${bound}-bound`),
    now && circle(x(now[0]), y(now[1]), 6, 'ring'));
}

function scalingChart(loop, scaling) {
  const timed = scaling.points.filter(([, cycles]) => cycles > 0);
  if (timed.length < 2) return null;
  const points = timed.map(([cores, cycles, bound]) => [cores, timed[0][1] / cycles, bound]);
  const most = Math.max(...points.map(([, speedup]) => speedup));
  const cores = points[points.length - 1][0];
  const x = linearScale(cores, 36, 312);
  const y = linearScale(1.1 * most, 156, 12);
  const ideal = Math.min(cores, 1.1 * most);
  const now = points.find(([at]) => at === loop.cores);
  x.ticks = x.ticks.filter(Number.isInteger);
  return chart('Speedup against cores', 325, 190, axes(x, y, 'cores'),
    segment(x(0), y(0), x(ideal), y(ideal), 'marker'),
    curve(points, x, y, ([at, speedup, bound]) => `${at}: ${figure(speedup)}×, ${bound}-bound`),
    now && circle(x(now[0]), y(now[1]), 6, 'ring'));
}

// Returns the flops per byte from the farthest level that moves much, and the Gflop/s of a core.
function rooflinePoint(loop) {
  const volumes = [loop.l1Bytes, ...loop.links.map(([bytes]) => bytes)];
  const bytes = volumes.reduce((far, volume) => (volume > loop.l1Bytes / 100 ? volume : far));
  return [loop.flops / bytes, loop.flops * loop.machine.hertz / loop.cycles / loop.cores / 1e9];
}

function roofs(machine, x, y) {
  const gigahertz = machine.hertz / 1e9;
  const peak = machine.flopsPerCycle * gigahertz;
  return [machine.bandwidths.map((bytes, level) => {
    const name = levelName(level, machine.bandwidths.length - 1);
    const speed = bytes * gigahertz;
    const from = Math.max(x.low, y.low / speed);
    const to = Math.min(x.high, peak / speed);
    return from < to && svg('g', { class: name },
      segment(x(from), y(from * speed), x(to), y(to * speed), 'line'),
      label(x.end, y.start - 14 * (machine.bandwidths.length - level) + 8, 'end',
        `${name} ${figure(speed)} GB/s`, 'toned'));
  }),
  segment(x(Math.max(x.low, peak / gigahertz / machine.bandwidths[0])), y(peak), x.end, y(peak),
    'line core'),
  label(x.end, y(peak) - 4, 'end', `peak in doubles, ${figure(peak)} Gflop/s`, 'toned core')];
}

// Loops on one spot have one point, which links to the first of them.
function rooflineChart(machine, shown) {
  const placed = shown.filter((loop) => loop.machine === machine && !loop.outer)
    .map((loop) => [loop, ...rooflinePoint(loop)])
    .filter(([, across, up]) => across > 0 && up > 0 && Number.isFinite(across * up));
  const extent = (at, pick, start) => placed.reduce((far, point) => pick(far, point[at]), start);
  const peak = machine.flopsPerCycle * machine.hertz / 1e9;
  const x = logScale(extent(1, Math.min, 1 / 32) / 3, extent(1, Math.max, 8) * 2, 36, 650);
  const y = logScale(extent(2, Math.min, peak / 50) / 2, extent(2, Math.max, peak) * 2, 226, 6);
  const spots = new Map();
  for (const point of placed) {
    const key = `${Math.round(x(point[1]) / 3)} ${Math.round(y(point[2]) / 3)}`;
    if (!spots.has(key)) spots.set(key, { point, others: -1 });
    spots.get(key).others++;
  }
  const ring = circle(0, 0, 0, 'ring');
  const node = chart('Roofline', 660, 260, axes(x, y, 'flops per byte of the farthest level used'),
    roofs(machine, x, y),
    [...spots.values()].reverse().map(({ point: [loop, across, up], others }) =>
      svg('a', { href: `#loop-${loop.id}` }, circle(x(across), y(up), 4.5, `point ${loop.bound}`,
        `${loop.place} in ${loop.name}: ${figure(up)} Gflop/s${others ? `; ${others} more` : ''}`))),
    ring);
  const mark = (loop) => {
    const point = placed.find(([other]) => other === loop);
    ring.setAttribute('r', point ? 8 : 0);
    if (!point) return;
    ring.setAttribute('cx', x(point[1]));
    ring.setAttribute('cy', y(point[2]));
  };
  return { node, mark, machine };
}
