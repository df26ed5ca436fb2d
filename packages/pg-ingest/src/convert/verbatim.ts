import { parseSqlType } from '@lakekit/metadata/sql';
import type { Field } from '../infer/survey.ts';
import { extentOf } from '../infer/types.ts';
import type { Conversion } from './converter.ts';
import { safeDigits } from './value-type.ts';

/** Whether the first pass has proved that every value can go to the database as it stands. */
export function isVerbatim({ profile, statedType }: Field, conversion: Conversion): boolean {
  const { type, mark, format, label } = conversion;
  if (type.kind === 'text') return profile.longest <= type.length;
  if (type.kind === 'array') return false;
  if (type.kind === 'other') return type.digits === undefined;
  if (format === 'table' && isSameType(statedType as string, label)) return true;
  if (!profile.isPlain || profile.words > 0 || mark !== '.') return false;
  const { typedValues, numbers, withOffset, fractionDigits } = profile;
  const { whole, scale } = extentOf(profile, mark);
  const oddNumbers = profile.codes + profile.bareExponents + Number(profile.hasExponent);
  const areNumbers = numbers === typedValues && oddNumbers === 0;
  switch (type.kind) {
    case 'integer':
      return areNumbers && scale === 0 && whole <= safeDigits(type.bits);
    case 'numeric':
      return areNumbers && whole <= type.whole && scale <= type.scale;
    case 'float':
      return areNumbers && whole + scale <= (type.bits === 32 ? 6 : 15);
    case 'date':
      return profile.dates === typedValues;
    case 'timestamp': {
      const areMoments = profile.dates + profile.timestamps === typedValues;
      return areMoments && fractionDigits <= type.digits && (type.zoned || withOffset === 0);
    }
    default:
      return type.kind === 'boolean' && profile.booleans === typedValues;
  }
}

export function isSameType(a: string, b: string): boolean {
  return JSON.stringify(parseSqlType(a)) === JSON.stringify(parseSqlType(b));
}
