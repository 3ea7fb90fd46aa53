// The data, and what all parts of the page share. Names from the program only ever become text nodes.

const byId = id => document.getElementById(id);
const profile = JSON.parse(byId('profile').textContent);
const summary = profile.summary;
const size = summary.ranks.length;
const sum = (items, of) => items.reduce((total, item) => total + of(item), 0);

const WORK = { name: 'work', rgb: [203, 221, 213] };
const MOVING = { name: 'MPI, moving data', rgb: [47, 111, 191] };
const WAITING = { name: 'MPI, waiting', rgb: [240, 150, 50] };
const PAUSED = { name: 'collection pauses', rgb: [150, 50, 140] };
const ACTIVITIES = [WORK, MOVING, WAITING, PAUSED];
const css = rgb => `rgb(${rgb.map(Math.round)})`;
const FONT = '12px system-ui, sans-serif';

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

const swatch = (background, more = '') => element('i', { style: `background: ${background}; ${more}` });

const digits = number => String(Number(number.toPrecision(3)));
const count = number => number.toLocaleString('en-US');
const percent = share => `${Math.round(100 * share)}%`;

function time(seconds) {
  if (seconds >= 1 || seconds === 0) return `${seconds >= 1000 ? count(Math.round(seconds)) : digits(seconds)} s`;
  return seconds >= 1e-3 ? `${digits(seconds * 1e3)} ms` : `${digits(seconds * 1e6)} µs`;
}

function bytes(number) {
  const power = Math.min(4, Math.floor(Math.log2(Math.max(number, 1)) / 10));
  return `${digits(number / 1024 ** power)} ${['B', 'KiB', 'MiB', 'GiB', 'TiB'][power]}`;
}

function axis(options) {
  return { font: FONT, labelFont: FONT, labelSize: 18, stroke: '#5b6877', grid: { stroke: '#edf0f4', width: 1 }, ticks: { show: false }, ...options };
}

const WHOLE_STEPS = [1, 10, 100, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11].flatMap(it => [it, 2 * it, 5 * it]);

const rankAxis = options => axis({ incrs: WHOLE_STEPS, grid: { show: false }, values: (_, ranks) => ranks.map(String), ...options });

/** Makes a chart that is as wide as its place. `describe` gives the lines of the tip for a point, if it has one. */
function chart(id, options, data, describe) {
  const place = byId(id);
  const tip = byId('tip');
  const plot = new uPlot({
    width: place.clientWidth,
    legend: { show: false },
    cursor: { x: false, y: false, points: { show: false }, drag: { x: false, y: false } },
    series: [{}, {}],
    ...options,
  }, data, place);
  new ResizeObserver(() => {
    if (place.clientWidth !== plot.width) plot.setSize({ width: place.clientWidth, height: plot.height });
  }).observe(place);
  plot.over.addEventListener('mousemove', event => {
    const lines = describe(...pointOf(plot, event));
    tip.hidden = !lines;
    tip.textContent = (lines ?? []).filter(Boolean).join('\n');
    tip.style.left = `${Math.min(event.clientX + 14, innerWidth - tip.offsetWidth - 20)}px`;
    tip.style.top = `${Math.min(event.clientY + 14, innerHeight - tip.offsetHeight - 8)}px`;
  });
  plot.over.addEventListener('mouseleave', () => { tip.hidden = true; });
  return plot;
}

function pointOf(plot, event) {
  const box = plot.over.getBoundingClientRect();
  return [plot.posToVal(event.clientX - box.left, 'x'), plot.posToVal(event.clientY - box.top, 'y')];
}

/** A series of bars. Thin ones touch. */
function bars(rgb, number) {
  const paths = number > 100
    ? uPlot.paths.bars({ size: [1, Infinity, 2] })
    : uPlot.paths.bars({ size: [0.72, 72] });
  return { fill: css(rgb), width: 0, points: { show: false }, paths };
}

const fromZero = (_, least, most) => [0, (most || 1) * 1.04];

/** Paints within a chart's axes. */
function within(plot, paint) {
  const { ctx, bbox } = plot;
  ctx.save();
  ctx.beginPath();
  ctx.rect(bbox.left, bbox.top, bbox.width, bbox.height);
  ctx.clip();
  paint(ctx, bbox);
  ctx.restore();
}
