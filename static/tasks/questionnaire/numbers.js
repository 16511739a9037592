// Reading a typed number as it was meant. A browser's own number field drops a decimal comma, and
// changes its value when the page is scrolled over it.

const NUMBER = /^[-+]?(\d+[.,]?\d*|[.,]\d+)$/;
// In one country 1,200 is over a thousand, and in the next it is little more than one.
const TWO_READINGS = /^[-+]?[1-9]\d{0,2}[.,]\d{3}$/;

/** @param {string} digit Of any script. Unicode keeps each script's ten together, from zero. */
function digitValue(digit) {
  const code = digit.codePointAt(0) ?? 0;
  let first = code;
  while (/\p{Nd}/u.test(String.fromCodePoint(first - 1))) first--;
  return String((code - first) % 10);
}

/**
 * @param {string} typed
 * @returns {{value: number | null, readings?: {whole: string, decimal: string}}} No value unless
 *   the text is one number beyond doubt. The readings are ways to write it that leave none.
 */
export function readNumber(typed) {
  const text = typed
    .normalize("NFKC")
    .replace(/\p{Nd}/gu, digitValue)
    .replace("٫", ".")
    .replace("−", "-")
    .trim();
  if (TWO_READINGS.test(text)) {
    const decimal = text.endsWith("0") ? text.slice(0, -1) : `${text}0`;
    return { value: null, readings: { whole: text.replace(/[.,]/, ""), decimal } };
  }
  const value = Number(text.replace(",", "."));
  return { value: NUMBER.test(text) && Number.isFinite(value) ? value : null };
}
