// All about one loop, a card to a function.
/* global report, loops, html, figure, duration, percent, runPercent, levelName, boundTag, linkTo,
   card, factTable, ecmChart, offloadChart, sizeChart, scalingChart */
/* exported detailsOf */

const note = (...text) => html('p', { class: 'faint' }, text);
const code = (text) => html('code', {}, text);

const standing = (title, text) => html('p', { class: 'standing' }, html('b', {}, title), `: ${text}.`);

function headline(loop) {
  const tile = (value, meaning, tone = '') =>
    html('div', { class: tone }, html('b', {}, value), html('span', {}, meaning));
  const gigaflops = loop.flops * loop.machine.hertz / loop.cycles / 1e9;
  return html('div', { class: 'figures' },
    tile((loop.status === 'partial' ? '> ' : '') + figure(loop.cycles), 'cycles an iteration'),
    tile(loop.bound, 'bound', loop.bound),
    gigaflops > 0 && tile(figure(gigaflops), 'Gflop/s'),
    loop.seconds !== null && tile(duration(loop.seconds), 'a run of the nest'),
    loop.share !== null && tile(percent(loop.share), 'of the profile'),
    loop.runShare !== null && tile(runPercent(loop.runShare), 'of the run'),
    tile(loop.confidence, 'confidence'));
}

function summaryCard(loop) {
  const around = loops[loop.parent];
  const inside = loop.outer ? loops.filter((other) => other.parent === loop.id) : [];
  const links = (list) => list.map((other, at) => [at > 0 && ', ', linkTo(other, other.place)]);
  const facts = [...loop.callers.map((caller) => `inlined into ${caller}`), ...loop.transforms,
    `${loop.cores} ${loop.cores > 1 ? 'cores' : 'core'} of ${loop.machine.name}`,
    loop.unreached && 'the run does not reach it',
    loop.entries && `${figure(loop.entries)} ${loop.entries === 1 ? 'entry' : 'entries'}`,
    loop.iterations && `${figure(loop.iterations)} iterations`].filter(Boolean);
  return html('section', { class: 'card' },
    html('h2', {}, `${loop.place} in ${loop.name}`),
    note(facts.join(' · '), around && [' · inside ', links([around])],
      inside.length > 0 && [' · holds ', links(inside)]),
    loop.bound && headline(loop),
    loop.reason && html('p', {}, `${loop.bound ? 'Partial' : 'Skipped'}: ${loop.reason}.`),
    (loop.advice || []).map((advice) => html('div', { class: 'advice' },
      html('span', { class: 'gain' }, `${figure(advice.speedup)}× ${advice.id}`),
      html('span', { class: 'faint' }, ` ${advice.range.map((end) => figure(end)).join(' to ')}×`),
      html('p', {}, advice.text))),
    loop.untried && standing('No advice was tried', loop.untried),
    loop.limit && standing('Limit', loop.limit.text),
    loop.scalar && standing('Scalar', loop.scalar.text));
}

// Shows the whole nest, with a link beside each of its loops.
function sourceCard(loop) {
  const { lines, path } = loop.file;
  if (lines[loop.line] === undefined) {
    return card('Source', path, note('The file was not found; give its folder with --source-dir.'));
  }
  let nest = loop;
  for (let at = loops[loop.parent]; at && at.file === loop.file; at = loops[at.parent]) {
    if (at.line <= nest.line && at.lastLine >= nest.line) nest = at;
  }
  const numbers = [];
  for (let line = nest.line - 1; line <= Math.max(nest.lastLine, loop.lastLine) + 1; line++) {
    if (lines[line] !== undefined) numbers.push(line);
  }
  const margin = Math.min(...numbers.map((line) => lines[line].search(/\S/)).filter((at) => at >= 0));
  const starting = new Map([...loop.file.loops].reverse().map((other) => [other.line, other]));
  starting.set(loop.line, loop);
  const rows = numbers.map((line) => {
    const other = starting.get(line);
    return html('tr', { class: line >= loop.line && line <= loop.lastLine ? 'chosen' : '' },
      html('td', {}, other && linkTo(other, boundTag(other, other.bound && `${figure(other.cycles)} cy`))),
      html('td', { class: 'number faint' }, String(line)),
      html('td', {}, lines[line].slice(margin)));
  });
  return card('Source', path, html('div', { class: 'source code' }, html('table', {}, rows)));
}

function ecmCard(loop) {
  const levels = loop.byLevel.map((cycles, level) =>
    `${levelName(level, loop.links.length)} ${figure(cycles)}`);
  return card('Where the time goes', 'ECM terms of one core, in cycles an iteration', ecmChart(loop),
    note(loop.machine.overlap && ['They combine as ', code(loop.machine.overlap), '. '],
      `With the data in ${levels.join(', ')}.`));
}

function curveCards(loop) {
  const { sweep, scaling, parallel } = loop.derivation;
  const bySize = sweep && sizeChart(loop, sweep);
  const saturates = loop.saturationCores && loop.saturationCores <= loop.machine.coresPerDomain;
  return html('div', { class: 'pair' },
    card('Cycles against size', bySize && 'with layer conditions',
      bySize || note('The sizes of this loop are constants of the source.')),
    card('Speedup over cores', parallel ? '' : 'if it were parallel', scalingChart(loop, scaling),
      saturates && note(`${loop.saturationCores} cores saturate a memory domain.`)));
}

// The verdict is on the whole nest, and so belongs to its outermost loop.
function gpuCard(loop) {
  let nest = loop;
  while (!nest.gpu && loops[nest.parent]) nest = loops[nest.parent];
  const { gpu } = nest;
  return gpu && card(`Offloading to ${gpu.name}`, `the nest at ${nest.place}`,
    gpu.block && [offloadChart(gpu), factTable(['Block', 'Cells a thread', 'Steps a launch', 'Storage'],
      [[gpu.block, gpu.cells, figure(gpu.depth), gpu.storage.join(', ') || 'global']])],
    note(gpu.remark));
}

function referencesCard({ references }) {
  const counted = references.some((access) => /\bI\d/.test(access.text));
  return references.length > 0 && card('Accesses',
    counted ? 'I0, I1, … count iterations, from the outermost loop' : 'and the levels that serve them',
    factTable(['Reference', 'Access', 'Stride', '>Bytes', 'Served by'], references.map((access) =>
      [code(access.text), access.write ? 'store' : 'load', access.stride_class,
        figure(access.stride_bytes), access.served_by])));
}

function conditionsCard(loop) {
  const caches = loop.links.map((link, level) => `>${levelName(level, loop.links.length)}`);
  return loop.thresholds.length > 0 && card('Layer conditions', 'the largest size that fits each cache',
    factTable(['Keeps', 'Bytes', 'Size', ...caches],
      loop.thresholds.map(([symbol, footprint, whole, limits]) => [whole ? 'all data' : 'layers',
        code(footprint), code(symbol), ...limits.map(figure)])));
}

function instructionsCard(pass) {
  const pressure = pass.port_pressure.map((load) => `${load.ports} ${figure(load.cycles)}`);
  return pass.instructions.length > 0 && html('details', { class: 'card' },
    html('summary', {}, `${pass.instructions.length} instructions a pass`),
    note(`Cycles of each port: ${pressure.join(', ')}.`),
    note(`The critical chain, marked *, takes ${figure(pass.chain_cycles)}.`),
    factTable(['Instruction', '>Runs', '>Latency', 'Ports'], pass.instructions.map((insn) =>
      [html('code', { class: insn.critical ? 'critical' : '' }, insn.form, insn.critical && ' *'),
        figure(insn.runs), figure(insn.latency), insn.ports])));
}

function assumptionsCard(loop) {
  const items = [
    ...loop.sizes.map(([name, value, origin]) => [code(`${name} = ${value}`), ` (${origin})`]),
    ...report.assumptions.filter((text, bit) => loop.assumptions >> bit & 1)];
  if (loop.range[1] !== null) items.push(`the likely range is ${loop.range.map(figure).join(' to ')} cycles`);
  return items.length > 0 && card('Sizes and assumptions', loop.doubts.join(', '),
    html('ul', {}, items.map((item) => html('li', {}, item))));
}

function detailsOf(loop) {
  const { derivation } = loop;
  const brief = loop.bound && !derivation && html('section', { class: 'card' }, note(
    'Curves and instructions need the facts (note=full), and far down a long list ',
    code('--thorough'), '.'));
  return [summaryCard(loop), sourceCard(loop), loop.bound && ecmCard(loop), brief,
    derivation && derivation.scaling && curveCards(loop), gpuCard(loop),
    derivation && referencesCard(derivation), conditionsCard(loop),
    derivation && instructionsCard(derivation), assumptionsCard(loop)].flat().filter(Boolean);
}
