// The figures, the findings and each rank's time.

/** A rank's seconds in each of the activities. A pause during a call counts as a pause. */
function activitiesOf(rank) {
  const inMpi = Math.max(0, Math.min(rank.mpiSeconds, rank.seconds - rank.gcSeconds));
  const waiting = Math.min(rank.waitSeconds, inMpi);
  return [Math.max(0, rank.seconds - inMpi - rank.gcSeconds), inMpi - waiting, waiting, rank.gcSeconds];
}

function showOverview() {
  const program = summary.program.split('/').pop();
  document.title = `${program}: mpi4j profile`;
  byId('program').textContent = program;
  const figures = {
    Ranks: count(size),
    Time: time(summary.seconds),
    'In MPI': percent(summary.mpiShare),
    Waiting: percent(sum(summary.ranks, it => it.waitSeconds) / (sum(summary.ranks, it => it.seconds) || 1)),
    Imbalance: percent(summary.imbalance),
  };
  byId('figures').append(...Object.entries(figures).map(([name, value]) =>
    element('div', {}, element('dt', {}, name), element('dd', {}, value))));
  byId('findings').append(...summary.findings.map(finding => element('li', {}, finding)));
  for (const legend of document.querySelectorAll('.legend')) {
    legend.append(...ACTIVITIES.map(it => element('span', {}, swatch(css(it.rgb)), it.name)));
  }
}

function showRanks() {
  // A stack is drawn from its top down, each bar over the taller one before it.
  const stack = [WAITING, MOVING, PAUSED, WORK];
  const seconds = summary.ranks.map(activitiesOf);
  const heights = stack.map((_, level) => seconds.map(own => sum(stack.slice(level), it => own[ACTIVITIES.indexOf(it)])));
  chart('ranks', {
    height: 230,
    scales: { x: { time: false, range: [-0.5, size - 0.5] }, y: { range: fromZero } },
    axes: [rankAxis({ label: 'rank', size: 24 }), axis({ size: 60, values: (_, all) => all.map(time) })],
    series: [{}, ...stack.map(it => bars(it.rgb, size))],
  }, [summary.ranks.map(it => it.rank), ...heights], x => {
    const rank = summary.ranks[Math.round(x)];
    return rank?.host == null ? null : [
      `rank ${rank.rank} on ${rank.host}`,
      ...ACTIVITIES.map((it, index) => `${it.name}: ${time(seconds[rank.rank][index])}`),
      rank.causedWaitSeconds > 0 && `made others wait: ${time(rank.causedWaitSeconds)}`,
    ];
  });
}

showOverview();
showRanks();
