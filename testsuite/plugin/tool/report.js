// Uses the page that report.bats writes as a reader would, and leaves "passed" or the first failure.
'use strict';
(async () => {
  const one = (selector) => document.querySelector(selector);
  const all = (selector) => [...document.querySelectorAll(selector)];
  const column = (title) => {
    const at = all('#loops th').findIndex((heading) => heading.textContent === title);
    return all('#loops [data-loop]').map((row) => row.cells[at].textContent);
  };
  const pause = () => new Promise((resolve) => setTimeout(resolve, 50));
  const click = (node) => {
    node.dispatchEvent(new MouseEvent('click', { bubbles: true }));
    return pause();
  };
  const press = (text) => click(all('button').find((node) => node.textContent.startsWith(text)));
  const search = (text) => {
    one('#search').value = text;
    one('#search').dispatchEvent(new Event('input'));
  };
  const check = (what, holds) => {
    if (!holds) throw new Error(what);
  };
  const details = () => one('#details').textContent;
  window.addEventListener('error', (event) => { window.failure = event.message; });

  async function table() {
    const total = Number(one('#count').textContent.split(' ').pop());
    check('only the rows in view exist', total > 200 && column('Loop').length < 80);
    await press('Cy/it');
    await press('Cy/it');
    const cycles = column('Cy/it').map(Number);
    check('sorting', cycles.every((value, at) => !at || value >= cycles[at - 1]) && cycles[0] > 0);
    one('#scroller').scrollTop = 1e9;
    one('#scroller').dispatchEvent(new Event('scroll'));
    check('scrolling', !cycles.includes(Number(column('Cy/it').pop())));
    await press('latency');
    check('filtering by bound', new Set(column('Bound')).size === 1 && column('Bound')[0] === 'latency');
    await press('latency');
    search('no such loop');
    check('filtering out all', !column('Loop').length);
  }

  async function stencil() {
    search('kerncraft.c:62');
    check('filtering by text', column('Function').every((name) => name === 'stencil_2d_5pt'));
    await click(one('#roofline a'));
    check('a point links to its loop', one('h2').textContent === 'kerncraft.c:62 in stencil_2d_5pt');
    check('source', all('.source .chosen').pop().textContent.includes('b[j][i] = s * ('));
    check('its limit', all('.standing').some((node) => /^Limit: .*\d%/.test(node.textContent)));
    check('ECM bars', all('[aria-label="ECM terms"] rect').length >= 6);
    check('layer conditions', all('[aria-label="Cycles against size"] .marker').length >= 3);
    check('scaling', all('[aria-label="Speedup against cores"] .point').length >= 4);
  }

  async function offloading() {
    search('jacobi.c:7');
    await click(one('#loops [data-loop]'));
    check('the GPU plan', details().includes('Offloading to v100') &&
      all('[aria-label="Times of offloading"] rect').length === 3);
  }

  async function escaping() {
    search('onerror');
    await click(one('#loops [data-loop]'));
    check('the path is text', details().includes('<img src=x onerror=window.failure=1>'));
    check('the source is text', details().includes('<\u002fscript><b id="made">&amp;<\u0021--'));
    check('nothing became an element', !one('img') && !one('#made'));
  }

  async function manyLoops() {
    search('');
    for (let id = 0; id < 280; id += 7) {
      window.location.hash = `loop-${id}`;
      await pause();
      check(`loop ${id}`, !/NaN|undefined|null|Infinity/.test(
        new XMLSerializer().serializeToString(one('main'))));
    }
  }

  try {
    await table();
    await stencil();
    await offloading();
    await escaping();
    await manyLoops();
    const before = getComputedStyle(document.body).backgroundColor;
    await press('Light');
    check('themes', getComputedStyle(document.body).backgroundColor !== before);
    check(`an error: ${window.failure}`, !window.failure);
    one('#result').textContent = 'passed';
  } catch (error) {
    one('#result').textContent = `failed: ${error.message}`;
  }
})();
