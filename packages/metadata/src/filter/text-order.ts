// Text is ordered by its bytes, in which 10 comes before 9. Numbers and times that are held as text
// sort rightly only among those of one form: with digits in the same places, and the same offset.

/** Patterns that JavaScript, PostgreSQL and Trino read alike. */
export const TEXT_FORM = {
  /** A number, an ISO time or a position in PostgreSQL's log. Other text has no form. */
  value: '^(-?[0-9.]+|[0-9]{4}-[0-9-]{5}[T ][0-9][0-9:.Z+-]+|[0-9A-F]+/[0-9A-F]+)$',
  digit: '[0-9A-F]',
  /** A time's offset, or all of a negative number, as those sort backwards. */
  signedEnd: '[+-][0-9:.]+$',
} as const;

const VALUE = new RegExp(TEXT_FORM.value);
const DIGITS = new RegExp(TEXT_FORM.digit, 'g');
const SIGNED_END = new RegExp(TEXT_FORM.signedEnd);

/** Whether two texts are numbers or times whose bytes may not tell which is greater. */
export function differInForm(a: string, b: string): boolean {
  return VALUE.test(a) && VALUE.test(b) && formOf(a) !== formOf(b);
}

function formOf(text: string): string {
  return text.replace(DIGITS, '0') + (SIGNED_END.exec(text)?.[0] ?? '');
}
