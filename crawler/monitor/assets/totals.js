// The masthead, the figures and the three tallies.

import { byID, element, setChildren, setText } from './dom.js';
import { counted, figure, share, size, span, toneOfStatus, whole } from './format.js';

/** @import {Point, Status, Update} from './api.js' */

const MAX_BARS = 7;
const RATE_WINDOW_MS = 5000;

/**
 * @param {string} text
 * @param {string} tone
 */
export function showPhase(text, tone) {
  setText('phase', text);
  byID('phase').className = 'badge dot ' + tone;
}

/** @param {Update} update */
export function showTotals({ status, now, points = [] }) {
  const done = status.entered - status.pending;
  const [phase, tone] = phaseOf(status);
  showPhase(phase, tone);
  document.title = `${phase} · ${counted(done, 'URL')} · trawl`;
  setText('seed', (status.seed ?? '') + (status.seeds > 1 ? ` and ${whole(status.seeds - 1)} more` : ''));
  setText('clock', (status.pass > 1 ? `Pass ${status.pass} · ` : '') + (status.next_pass
    ? 'next in ' + span(Date.parse(status.next_pass) - Date.parse(now)) : span(status.elapsed_ns / 1e6)));

  const running = status.phase === 'running';
  /** @type {(name: 'records' | 'bytes') => number} */
  const rate = (name) => running ? latestRate(points, name) : 0;
  const figures = {
    pages: [whole(status.pages), status.items ? counted(status.items, 'item') : share(status.pages, done) + ' of answers'],
    redirects: [whole(status.redirects), share(status.redirects, done) + ' of answers'],
    failed: [whole(status.failed), counted(status.retries, 'retry', 'retries')],
    pending: [whole(status.pending), whole(status.in_flight) + ' in flight'],
    rate: [figure(rate('records')), running && status.pending && rate('records') ? `about ${span(1000 * status.pending / rate('records'))} left` : ''],
    bytes: [size(status.bytes), running ? size(rate('bytes')) + ' a second' : ''],
  };
  for (const [id, [value, note]] of Object.entries(figures)) {
    setText(id, value);
    setText(id + '-note', note);
  }

  [status.pages, status.redirects, status.failed].forEach((count, i) => {
    /** @type {HTMLElement} */ (byID('progress').children[i]).style.width = `${100 * count / Math.max(status.entered, 1)}%`;
  });
  byID('progress').ariaLabel = share(done, status.entered) + ' done';
  setText('summary', summaryOf(status));

  showBars('statuses', status.statuses, toneOfStatus, 'No answers yet.');
  showBars('kinds', status.failures, () => 'failed', 'Nothing has failed.');
  showBars('refusals', status.turned_away, () => 'pending', 'No link was turned away.');
}

/** @type {(status: Status) => [text: string, tone: string]} */
function phaseOf({ phase, paused, pending }) {
  if (phase === 'ended') return pending ? ['Stopped', 'pending'] : ['Finished', 'page'];
  if (paused) return ['Paused', 'redirect'];
  return phase === 'running' ? ['Running', 'ok'] : [phase === 'waiting' ? 'Waiting' : 'Starting', 'pending'];
}

/** @type {(status: Status) => string} */
function summaryOf({ entered, pending, recorded, changes = {} }) {
  const done = entered - pending;
  return [
    `${whole(done)} of ${counted(entered, 'known URL')} done (${share(done, entered)})`,
    recorded < done ? `${whole(recorded)} by this run, and the rest by earlier runs or other workers` : '',
    Object.entries(changes).map(([change, count]) => `${whole(count)} ${change}`).join(', '),
  ].filter(Boolean).join(' · ');
}

/**
 * @param {Point[]} points
 * @param {'records' | 'bytes'} name
 * @returns {number} The mean of the last few points.
 */
function latestRate(points, name) {
  const latest = points.filter((point) => point.t > points[points.length - 1].t - RATE_WINDOW_MS);
  return latest.reduce((sum, point) => sum + point[name], 0) / Math.max(latest.length, 1);
}

/**
 * @param {string} id
 * @param {Record<string, number> | undefined} tally
 * @param {(name: string) => string} toneOf
 * @param {string} none What to say of an empty tally.
 */
function showBars(id, tally, toneOf, none) {
  const rows = Object.entries(tally ?? {}).sort(([, a], [, b]) => b - a).map(([name, count]) => ({ name, count, tone: toneOf(name) }));
  if (rows.length > MAX_BARS) {
    const rest = rows.splice(MAX_BARS - 1);
    rows.push({ name: `${rest.length} others`, count: rest.reduce((sum, row) => sum + row.count, 0), tone: 'pending' });
  }
  const most = Math.max(...rows.map((row) => row.count));
  setChildren(id, rows.length === 0 ? [element('p', 'empty', none)] : rows.flatMap(({ name, count, tone }) => {
    const bar = element('i', tone);
    bar.style.width = `${100 * count / most}%`;
    return [element('span', 'line', name), element('div', 'track', bar), element('span', 'number', whole(count))];
  }));
}
