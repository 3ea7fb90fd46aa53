// Uses a profile's page as a person would, and then replaces it with what it has seen.
{
  const seen = { errors: [], captions: [], pictures: [], tips: '' };
  addEventListener('error', event => seen.errors.push(event.message));
  addEventListener('unhandledrejection', event => seen.errors.push(String(event.reason)));
  addEventListener('securitypolicyviolation', event => seen.errors.push(event.blockedURI));
  const find = selector => document.querySelector(selector);
  const all = selector => [...document.querySelectorAll(selector)];

  const point = (target, type, x, y, more) => {
    const box = target.getBoundingClientRect();
    const place = { clientX: box.left + x * box.width, clientY: box.top + y * box.height, movementX: 1, bubbles: true };
    target.dispatchEvent(new (type === 'wheel' ? WheelEvent : MouseEvent)(type, { ...place, ...more }));
  };

  const firstBy = title => {
    all('#lines th').find(head => head.textContent === title)?.click();
    return find('#lines td').textContent;
  };

  const look = async () => {
    await new Promise(resolve => setTimeout(resolve, 50));
    const picture = find('#timeline canvas').toDataURL();
    seen.captions.push(find('#shown').textContent);
    seen.pictures.push([...picture].reduce((hash, it) => (31 * hash + it.charCodeAt(0)) | 0, 0));
  };

  const visit = async () => {
    Object.assign(seen, { firstByTime: firstBy(null), firstByBytes: firstBy('Bytes sent'), firstByName: firstBy('Call') });
    await look();
    for (const chart of all('.u-over')) {
      for (let step = 0; step < 400; step++) {
        point(chart, 'mousemove', (step % 20) / 20, Math.floor(step / 20) / 20);
        seen.tips += find('#tip').textContent;
      }
    }
    const timeline = find('#timeline .u-over');
    ['mouseenter', 'mousemove', 'mousedown'].forEach(type => point(timeline, type, 0.1, 0.2));
    ['mousemove', 'mouseup'].forEach(type => point(timeline, type, 0.8, 0.7));
    await look();
    find('#zoom-in').click();
    await look();
    point(timeline, 'wheel', 0.5, 0.5, { ctrlKey: true, deltaY: -1 });
    await look();
    find('#zoom-reset').click();
    await look();
    Object.assign(seen, {
      table: find('#lines').textContent,
      charts: all('canvas').length,
      images: all('img').length,
      requests: performance.getEntriesByType('resource').length,
    });
  };

  addEventListener('load', () => visit().catch(error => seen.errors.push(error.stack)).then(() => {
    const output = document.createElement('output');
    output.textContent = encodeURIComponent(JSON.stringify(seen));
    document.documentElement.replaceChildren(output);
  }));
}
