// Numbers and times, as people read them.

const PLAIN = new Intl.NumberFormat("en");
const COMPACT = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });

/** @param {number} number */
export function exactly(number) {
  return PLAIN.format(number);
}

/** @param {number} number */
export function roughly(number) {
  return (number < 100_000 ? PLAIN : COMPACT).format(number);
}

/**
 * @param {number} number
 * @param {string} one
 * @param {string} many
 */
export function counted(number, one, many = `${one}s`) {
  return `${exactly(number)} ${number === 1 ? one : many}`;
}

/**
 * @param {number} part
 * @param {number} whole
 */
export function percent(part, whole) {
  const share = whole ? (100 * part) / whole : 0;
  if (share > 0 && share < 0.05) return "<0.1%";
  return `${Number(share.toFixed(share < 10 || share > 99 ? 1 : 0))}%`;
}

/**
 * @param {number} micros
 * @param {number} precision the smallest difference that must show; by default, three digits do
 */
export function duration(micros, precision = micros / 100) {
  const [unit, size] = micros >= 1e6 ? ["s", 1e6] : micros >= 1e3 ? ["ms", 1e3] : ["µs", 1];
  const digits = Math.ceil(Math.log10(size / Math.max(precision, 1)) - 1e-9);
  return `${(micros / size).toFixed(Math.max(0, digits))} ${unit}`;
}
