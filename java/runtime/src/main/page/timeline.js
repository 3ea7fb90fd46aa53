// The timeline: a row for each rank. A pixel mixes the colours of what happened in it, so the picture
// is true however many calls and ranks share one. Times are microseconds, as in the data.

function showTimeline() {
  const rows = new Map(profile.rows.map(row => [row.rank, row]));
  const end = Math.max(1, summary.seconds * 1e6);
  const whole = { x: { min: 0, max: end }, y: { min: -0.5, max: size - 0.5 } };

  /** For each pixel of a row, the shares of the activities in their order. */
  function sharesOf(row, { min, max }, width) {
    const shares = new Float32Array(4 * width);
    const scale = width / (max - min);
    const cover = (began, duration, each) => {
      const [from, to] = [Math.max(0, (began - min) * scale), Math.min(width, (began + duration - min) * scale)];
      for (let pixel = Math.floor(from); pixel < to; pixel++) each(4 * pixel, Math.min(to, pixel + 1) - Math.max(from, pixel));
    };
    const paint = (activity, began, duration) => {
      // A sampled row has its shares already, so only what is wide enough to see goes over them.
      if (row.shares && duration * scale < 1) return;
      cover(began, duration, (at, part) => {
        for (let other = 0; row.shares && other < 4; other++) shares[at + other] *= 1 - part;
        shares[at + activity] += part;
      });
    };
    row.shares?.[0].forEach((inMpi, column, all) => {
      const waiting = Math.min(row.shares[1][column], inMpi);
      cover(column * end / all.length, end / all.length, (at, part) => {
        shares[at + 1] += part * (inMpi - waiting) / 100;
        shares[at + 2] += part * waiting / 100;
        shares[at + 3] += part * row.shares[2][column] / 100;
      });
    });
    for (const [began, duration, , , , , waited] of row.calls) {
      paint(2, began, waited);
      paint(1, began + waited, duration - waited);
    }
    row.pauses.forEach(([began, duration]) => paint(3, began, duration));
    cover(row.began, row.ended - row.began, (at, part) => {
      // The calls of several threads may overlap each other and a pause.
      const paused = shares[at + 3] = Math.min(shares[at + 3], part);
      const inMpi = shares[at + 1] + shares[at + 2];
      const kept = Math.min(inMpi, part - paused);
      for (const activity of [1, 2]) shares[at + activity] *= inMpi ? kept / inMpi : 0;
      shares[at] = part - paused - kept;
    });
    return shares;
  }

  /** A picture with a line of pixels for each of so many bands of ranks. */
  function picture(first, ranks, bands, times, width) {
    const image = new ImageData(width, bands);
    for (let band = 0; band < bands; band++) {
      const [from, to] = [band, band + 1].map(it => first + Math.floor(it * ranks / bands));
      const total = new Float32Array(4 * width);
      for (let rank = from; rank < to; rank++) {
        if (rows.has(rank)) sharesOf(rows.get(rank), times, width).forEach((it, at) => { total[at] += it / (to - from); });
      }
      for (let at = 0; at < total.length; at++) {
        const [pixel, channel] = [at & ~3, at & 3];
        let value = 255;
        for (let it = 0; channel < 3 && it < 4; it++) value += total[pixel + it] * (ACTIVITIES[it].rgb[channel] - 255);
        image.data[4 * width * band + at] = value;
      }
    }
    const canvas = element('canvas', { width, height: bands });
    canvas.getContext('2d').putImageData(image, 0, 0);
    return canvas;
  }

  function label(plot, row, y) {
    const { ctx, bbox } = plot;
    for (const [began, duration, line, , , , waited] of row.calls) {
      const [from, to] = [began, began + duration].map(it => plot.valToPos(it, 'x', true));
      const left = Math.max(from, bbox.left) + 5 * uPlot.pxRatio;
      const room = Math.min(to, bbox.left + bbox.width) - left - 4;
      const name = summary.lines[line]?.call ?? '';
      if (room > 20 && room > ctx.measureText(name).width) {
        ctx.fillStyle = plot.valToPos(began + waited, 'x', true) > left + 10 ? '#1c2733' : '#fff';
        ctx.fillText(name, left, y);
      }
    }
  }

  const draw = plot => within(plot, (ctx, box) => {
    const { x, y } = plot.scales;
    const [first, last] = [Math.max(0, Math.round(y.min)), Math.min(size - 1, Math.ceil(y.max - 0.5))];
    const [top, bottom] = [first - 0.5, last + 0.5].map(it => plot.valToPos(it, 'y', true));
    const ranks = last - first + 1;
    const height = (bottom - top) / ranks / uPlot.pxRatio;
    const bands = Math.min(ranks, Math.round(box.height));
    ctx.imageSmoothingEnabled = false;
    ctx.drawImage(picture(first, ranks, bands, x, Math.max(1, Math.round(box.width))), box.left, top, box.width, bottom - top);
    Object.assign(ctx, { font: `${12 * uPlot.pxRatio}px system-ui, sans-serif`, textAlign: 'left', textBaseline: 'middle' });
    for (let rank = first; height >= 6 && rank <= last; rank++) {
      const gap = Math.round(Math.max(1, height / 9) * uPlot.pxRatio);
      ctx.fillStyle = '#fff';
      ctx.fillRect(box.left, Math.round(plot.valToPos(rank + 0.5, 'y', true)) - gap, box.width, gap);
      if (height >= 16 && rows.has(rank)) label(plot, rows.get(rank), plot.valToPos(rank, 'y', true) - gap / 2);
    }
    byId('shown').textContent = `${time((x.max - x.min) / 1e6)} from ${time(x.min / 1e6)} on, ranks ${first}-${last}.`;
  });

  function describe(at, y) {
    const row = rows.get(Math.round(y));
    const slack = 2 * (plot.scales.x.max - plot.scales.x.min) / plot.over.clientWidth;
    const near = (all, margin) => all?.find(([began, duration]) => at >= began - margin && at <= began + duration + margin);
    const pause = near(row?.pauses, 0);
    const call = near(row?.calls, 0) ?? near(row?.calls, slack);
    if (pause) return [`collection pause on rank ${row.rank}`, time(pause[1] / 1e6)];
    if (!call) return row && [`rank ${row.rank}`];
    const [, duration, index, thread, sent, peer, waited, late] = call;
    const line = summary.lines[index] ?? { call: 'a call' };
    return [
      line.line ? `${line.call} at ${line.line}` : line.call,
      `${time(duration / 1e6)} on rank ${row.rank}${row.threads[thread] ? `, thread ${row.threads[thread]}` : ''}`,
      line.communicator,
      peer >= 0 && `with rank ${peer}`,
      sent > 0 && `sent ${bytes(sent)}`,
      late >= 0 && `waited about ${time(waited / 1e6)} for rank ${late}`,
    ];
  }

  const tickLabels = (_, ticks, axisIndex, space, step) =>
    ticks.map(it => `${(it / 1e6).toFixed(Math.max(0, 6 - Math.floor(Math.log10(step))))} s`);
  const asAsked = key => (_, min, max) => (min == null ? [whole[key].min, whole[key].max] : [min, max]);
  const plot = chart('timeline', {
    height: 44 + Math.min(520, Math.max(90, 36 * size)),
    cursor: { x: false, y: false, points: { show: false }, drag: { x: true, y: size > 16, uni: size > 16 ? 20 : null } },
    scales: { x: { time: false, range: asAsked('x') }, y: { dir: -1, auto: false, range: asAsked('y') } },
    axes: [axis({ size: 26, space: 100, incrs: WHOLE_STEPS, grid: { show: false }, values: tickLabels }), rankAxis({ label: 'rank', size: 44, space: 16 })],
    hooks: { draw: [draw] },
  }, [[0, end], [null, null]], describe);

  /** Shows so many times as much, with a time kept in its place, and moved by a share of that. */
  function zoom(factor, fixed, shift = 0) {
    const { min, max } = plot.scales.x;
    const span = Math.min(end, Math.max(5, (max - min) * factor));
    fixed ??= (min + max) / 2;
    const from = Math.max(0, Math.min(end - span, fixed - (fixed - min) * span / (max - min) + shift * span));
    plot.setScale('x', { min: from, max: from + span });
  }

  const showAll = () => plot.batch(() => Object.entries(whole).forEach(([key, range]) => plot.setScale(key, range)));
  byId('zoom-in').onclick = () => zoom(1 / 3);
  byId('zoom-out').onclick = () => zoom(3);
  byId('zoom-reset').onclick = showAll;
  plot.over.addEventListener('dblclick', showAll);
  plot.over.addEventListener('wheel', event => {
    const turn = Math.sign(event.deltaY || event.deltaX);
    if (event.ctrlKey) zoom(1.25 ** turn, pointOf(plot, event)[0]);
    else if (event.shiftKey) zoom(1, null, turn / 10);
    else return;
    event.preventDefault();
  }, { passive: false });
  byId('timeline-sampled').hidden = !summary.timelineIsSampled;
  showAll();
}

showTimeline();
