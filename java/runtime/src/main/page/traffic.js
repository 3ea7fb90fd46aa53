// Who sends how much to whom, and the sizes of messages.

function showTraffic() {
  const { block, traffic } = profile;
  if (traffic.length === 0) return byId('traffic').append('No rank has sent a message of its own.');
  const [light, dark] = [[176, 206, 238], [16, 56, 116]];
  const most = traffic.reduce((found, it) => Math.max(found, it[2]), 1);
  const least = traffic.reduce((found, it) => Math.min(found, it[2]), most / 4);
  const depth = sent => Math.log(sent / least) / Math.log(most / least);
  const cells = new Map(traffic.map(([from, to, sent]) => [`${from} ${to}`, sent]));
  const edge = index => Math.min(index * block, size) - 0.5;
  const name = index => (block === 1 ? `rank ${index}` : `ranks ${index * block}-${edge(index + 1) - 0.5}`);

  const draw = plot => within(plot, (ctx, box) => {
    ctx.fillStyle = '#f4f6f9';
    ctx.fillRect(box.left, box.top, box.width, box.height);
    Object.assign(ctx, { font: `${12 * uPlot.pxRatio}px system-ui, sans-serif`, textAlign: 'center', textBaseline: 'middle' });
    for (const [from, to, sent] of traffic) {
      const [left, right] = [to, to + 1].map(it => Math.round(plot.valToPos(edge(it), 'x', true)));
      const [top, bottom] = [from, from + 1].map(it => Math.round(plot.valToPos(edge(it), 'y', true)));
      const gap = bottom - top > 8 ? 1 : 0;
      ctx.fillStyle = css(light.map((it, channel) => it + depth(sent) * (dark[channel] - it)));
      ctx.fillRect(left, top, Math.max(1, right - left - gap), Math.max(1, bottom - top - gap));
      if (right - left > 60 * uPlot.pxRatio) {
        ctx.fillStyle = depth(sent) > 0.45 ? '#fff' : '#1c2733';
        ctx.fillText(bytes(sent), (left + right) / 2, (top + bottom) / 2);
      }
    }
  });
  const range = [-0.5, size - 0.5];
  chart('traffic', {
    height: size > 16 ? 480 : 300,
    scales: { x: { time: false, range }, y: { dir: -1, range } },
    axes: [rankAxis({ label: 'to rank', size: 24 }), rankAxis({ label: 'from rank', size: 44 })],
    hooks: { draw: [draw] },
  }, [range, [null, null]], (x, y) => {
    const [from, to] = [y, x].map(rank => Math.floor(Math.round(rank) / block));
    const sent = cells.get(`${from} ${to}`);
    return sent ? [`${name(from)} to ${name(to)}`, bytes(sent)] : null;
  });
  byId('ramp').append(bytes(least), swatch(`linear-gradient(90deg, ${css(light)}, ${css(dark)})`), bytes(most));
  byId('blocks').textContent = block > 1 ? `A cell adds up ${block} ranks each way.` : '';
}

function showSizes() {
  const sizes = new Map(summary.messageSizes.map(it => [Math.log2(it.upToBytes), it]));
  if (sizes.size === 0) return byId('sizes').append('No call has sent anything.');
  const powers = Array.from({ length: Math.max(10, ...sizes.keys()) + 2 }, (_, power) => power);
  const short = new Intl.NumberFormat('en-US', { notation: 'compact' });
  chart('sizes', {
    height: size > 16 ? 480 : 300,
    scales: { x: { time: false, range: [-0.5, powers.length - 0.5] }, y: { range: fromZero } },
    axes: [
      rankAxis({ label: 'bytes, up to', size: 24, space: 56, incrs: [1, 2, 4, 5, 10], values: (_, all) => all.map(it => bytes(2 ** it)) }),
      axis({ label: 'calls', size: 44, incrs: WHOLE_STEPS, values: (_, all) => all.map(short.format) }),
    ],
    series: [{}, bars(MOVING.rgb, powers.length)],
  }, [powers, powers.map(power => sizes.get(power)?.count ?? null)], x => {
    const found = sizes.get(Math.round(x));
    return found && [`up to ${bytes(found.upToBytes)}`, `${count(found.count)} calls`, `${bytes(found.bytesSent)} in ${time(found.seconds)}`];
  });
}

showTraffic();
showSizes();
