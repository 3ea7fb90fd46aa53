// The lines of the program and the totals of its calls, in tables that sort.

/** A column has a title, the value by which it sorts, and what shows that, unless it is words. */
function showTable(id, columns, rows) {
  const MOST_ROWS = 500;
  const body = element('tbody');
  const style = column => ({ className: column.show ? '' : 'words' });
  const cell = (column, row) => element('td', style(column), column.show ? column.show(column.of(row), row) : column.of(row));
  const heads = columns.map((column, index) =>
    element('th', { ...style(column), onclick: () => sort(index) }, element('button', {}, column.title)));

  function sort(index) {
    const { of, show } = columns[index];
    const before = heads[index].getAttribute('aria-sort');
    const descends = before ? before === 'ascending' : Boolean(show);
    heads.forEach(head => head.removeAttribute('aria-sort'));
    heads[index].setAttribute('aria-sort', descends ? 'descending' : 'ascending');
    const compare = show ? (a, b) => of(a) - of(b) : (a, b) => of(a).localeCompare(of(b), 'en', { numeric: true });
    const sorted = [...rows].sort((a, b) => (descends ? -1 : 1) * compare(a, b)).slice(0, MOST_ROWS);
    body.replaceChildren(...sorted.map(row => element('tr', {}, ...columns.map(column => cell(column, row)))));
  }

  byId(id).append(element('thead', {}, element('tr', {}, ...heads)), body);
  sort(columns.findIndex(it => it.title === 'Time'));
}

function showTables() {
  const orBlank = show => value => (value > 0 ? show(value) : '');
  const longest = summary.lines[0]?.seconds || 1;
  const piece = (activity, seconds) => swatch(css(activity.rgb), `width: ${100 * seconds / longest}%`);
  const bar = (_, line) => element('span', { className: 'bar' },
    piece(WAITING, line.waitSeconds), piece(MOVING, line.seconds - line.waitSeconds));
  const [call, calls, seconds, sent] = [
    { title: 'Call', of: it => it.call },
    { title: 'Count', of: it => it.count, show: count },
    { title: 'Time', of: it => it.seconds, show: time },
    { title: 'Bytes sent', of: it => it.bytesSent, show: orBlank(bytes) },
  ];
  showTable('lines', [
    call,
    { title: 'Line', of: it => it.line },
    { title: 'Communicator', of: it => it.communicator },
    calls,
    seconds,
    { title: 'Waiting and moving', of: it => it.seconds, show: bar },
    { title: 'Waiting', of: it => it.waitSeconds, show: orBlank(time) },
    { title: 'Most for', of: it => it.lateRank ?? -1, show: rank => (rank < 0 ? '' : `rank ${rank}`) },
    sent,
  ], summary.lines);
  byId('lines-sampled').hidden = !summary.linesAreSampled;

  const totals = new Map();
  for (const [name, own] of summary.ranks.flatMap(rank => Object.entries(rank.calls))) {
    const all = totals.get(name) ?? { call: name, count: 0, seconds: 0, bytesSent: 0 };
    Object.keys(own).forEach(field => { all[field] += own[field]; });
    totals.set(name, all);
  }
  const each = { title: 'Time of one', of: it => it.seconds / it.count, show: time };
  showTable('calls', [call, calls, seconds, each, sent], [...totals.values()]);
}

showTables();
