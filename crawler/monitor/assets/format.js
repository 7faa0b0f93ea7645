// Words for numbers and times.

/** @type {(options: Intl.NumberFormatOptions) => (n: number) => string} */
const formatter = (options) => new Intl.NumberFormat('en-US', options).format;

export const whole = formatter({ maximumFractionDigits: 0 });
export const compact = formatter({ notation: 'compact', maximumSignificantDigits: 3 });
const threeDigits = formatter({ maximumSignificantDigits: 3 });
const twoDigits = formatter({ maximumSignificantDigits: 2 });

/** @type {(n: number) => string} */
export const figure = (n) => n >= 100 ? whole(n) : n >= 10 ? threeDigits(n) : twoDigits(n);

/** @type {(n: number, one: string, many?: string) => string} */
export const counted = (n, one, many = one + 's') => `${whole(n)} ${n === 1 ? one : many}`;

/**
 * @param {number} part
 * @param {number} all
 * @returns {string} It is rounded down, so that 100% means all.
 */
export function share(part, all) {
  const tenths = Math.floor(1000 * part / Math.max(all, 1));
  return part > 0 && tenths === 0 ? '<0.1%' : `${tenths / 10}%`;
}

/** @type {(bytes: number) => string} */
export function size(bytes) {
  const units = ['B', 'KiB', 'MiB', 'GiB', 'TiB', 'PiB'];
  const power = Math.floor(Math.log2(Math.max(bytes, 1)) / 10);
  return `${figure(bytes / 1024 ** power)} ${units[power]}`;
}

/** @type {(ms: number) => string} */
export function duration(ms) {
  if (ms < 1000) return `${threeDigits(Number(ms.toFixed(ms < 1 ? 2 : ms < 10 ? 1 : 0)))} ms`;
  return ms < 60e3 ? `${threeDigits(Number((ms / 1000).toFixed(1)))} s` : span(ms);
}

/**
 * @param {number} ms
 * @returns {string} Its two largest units, down to seconds.
 */
export function span(ms) {
  const seconds = Math.max(Math.round(ms / 1000), 0);
  const [minutes, hours, days] = [60, 3600, 86400].map((unit) => Math.floor(seconds / unit));
  if (days > 0) return `${days} d ${hours % 24} h`;
  if (hours > 0) return `${hours} h ${minutes % 60} min`;
  return minutes > 0 ? `${minutes} min ${seconds % 60} s` : `${seconds} s`;
}

/** @type {(time: string | number) => string} */
export const clock = (time) => new Date(time).toLocaleTimeString('en-GB');

/** @type {(status: string | number) => string} */
export const toneOfStatus = (status) => ({ 2: 'page', 3: 'redirect' })[String(status)[0]] ?? 'failed';
