// Asks the monitor for an update each second, and hands it to the parts of the page.

import { ask } from './api.js';
import { byID, onSwitch, setText } from './dom.js';
import { clock } from './format.js';
import { graphQuery, showGraph } from './graph.js';
import { showFailures, showHosts } from './lists.js';
import { showPlots } from './plots.js';
import { showPhase, showTotals } from './totals.js';

/** @import {Update} from './api.js' */

const [INTERVAL_MS, RETRY_MS] = [1000, 3000];

const pause = /** @type {HTMLButtonElement} */ (byID('pause'));
let span = 'recent';
/** @type {Update | undefined} */
let last;
let timer = 0;
let asked = 0;

/** A call overtakes any earlier one, so an update from before a click is never shown after it. */
async function refresh() {
  clearTimeout(timer);
  const turn = ++asked;
  /** @type {Update | Error} */
  const answer = await ask('GET', 'dashboard', { span, ...graphQuery() }).catch((error) => error);
  if (turn !== asked) return;
  timer = setTimeout(refresh, answer instanceof Error ? RETRY_MS : INTERVAL_MS);
  if (answer instanceof Error) showSilence(answer);
  else show(answer);
}

/** @param {Update} update */
function show(update) {
  last = update;
  notify('');
  pause.disabled = update.status.phase === 'ended' && !update.status.paused;
  pause.className = update.status.paused ? 'primary' : '';
  setText('pause', update.status.paused ? 'Resume' : 'Pause');
  showTotals(update);
  showPlots(update.points ?? []);
  showHosts(update);
  showFailures(update);
  showGraph(update);
}

/** @param {Error} error */
function showSilence(error) {
  pause.disabled = true;
  if (last?.status.phase === 'ended') return notify('The crawl has ended and its process has left. This is how it stood at the end.');
  showPhase('Disconnected', 'failed');
  document.title = 'Disconnected · trawl';
  notify(error.message + (last ? ` This is how the crawl stood at ${clock(last.now)}.` : ''));
}

/** @param {string} message */
function notify(message) {
  setText('notice', message);
  byID('notice').hidden = !message;
}

pause.onclick = () => ask('POST', last?.status.paused ? 'resume' : 'pause').then(refresh, (error) => notify(error.message));
onSwitch('span', (chosen) => {
  span = chosen;
  refresh();
});
refresh();
