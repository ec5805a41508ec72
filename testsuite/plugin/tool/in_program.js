// Reads the page that in_program.bats writes, and leaves "passed" or the first failure.
'use strict';
(async () => {
  const text = (selector) => document.querySelector(selector).textContent;
  const rows = () => [...document.querySelectorAll('#loops [data-loop]')];
  const at = [...document.querySelectorAll('#loops th')]
    .findIndex((heading) => heading.textContent === 'Of the run');
  const detailsOf = async (place) => {
    rows().find((row) => row.cells[0].textContent === place)
      .dispatchEvent(new MouseEvent('click', { bubbles: true }));
    await new Promise((resolve) => setTimeout(resolve, 50));
    return text('#details');
  };
  const shares = rows().map((row) => row.cells[at].textContent);
  const checks = {
    'the total': text('#total').startsWith('main takes '),
    'the first share': parseFloat(shares[0]) > 50,
    'the last share': shares.pop() === '–',
    'the counts': (await detailsOf('loops.c:9')).includes('1000 entries · 200000 iterations'),
    'a loop that never runs': (await detailsOf('loops.c:3')).includes('does not reach'),
    'a loop with callees': /^main\.c:9.*of the run/.test(await detailsOf('main.c:9')),
  };
  document.getElementById('result').textContent =
    Object.keys(checks).find((what) => !checks[what]) || 'passed';
})();
