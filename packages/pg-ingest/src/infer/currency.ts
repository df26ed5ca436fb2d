import { optionName } from '@lakekit/metadata/internal/runtime';
import { currencyIn } from '@lakekit/metadata/internal/schema';
import { IngestError, show, showAll } from '../errors.ts';
import type { Field } from './input-survey.ts';

/** A description for a column of numbers, which keeps the symbol that they lose. */
export function withCurrency(description: string, { profile }: Field): string {
  const [currency] = profile.currencies;
  if (currency === undefined) return description;
  return description ? `${description} (in ${currency})` : `in ${currency}`;
}

/** @param comment That of the stored column, which names the currency of its earlier loads. */
export function refuseMixedCurrencies({ name, profile }: Field, comment?: string | null): void {
  const stored = currencyIn(comment);
  const all = new Set(stored ? [stored, ...profile.currencies] : profile.currencies);
  if (all.size < 2) return;
  const remedy = stored
    ? "Convert the amounts, or, if they are the same currency, change the column's comment."
    : `Convert the amounts, or keep them as text with ${optionName('types', { [name]: 'string' })}.`;
  const problem = `Column ${show(name)} would mix amounts in ${showAll([...all])} as plain numbers.`;
  throw new IngestError('CURRENCY_MIXED', problem, remedy, { details: { column: name } });
}
