import type { TypeOfKind } from '../../types/data-type.ts';
import { setBit } from '../layout.ts';
import { isBooleanWord } from '../values/boolean.ts';
import { ColumnBuilder, grown } from './builder.ts';

export class NullBuilder extends ColumnBuilder<TypeOfKind<'null'>> {
  append(value: unknown): void {
    this.appendNullOrRefuse(value, 'only null');
  }

  protected resize(): void {}

  protected buffers() {
    return {};
  }
}

export class BoolBuilder extends ColumnBuilder<TypeOfKind<'bool'>> {
  #bits = new Uint8Array(0);

  append(value: unknown): void {
    if (typeof value !== 'boolean') {
      this.appendNullOrRefuse(value, 'true or false');
      return;
    }
    const row = this.rows.next();
    if (value) setBit(this.#bits, row);
  }

  override appendText(text: string): void {
    const word = text.toLowerCase();
    this.append(word === 'true' || word === 'false' ? word === 'true' : text);
  }

  override appendUtf8(bytes: Uint8Array, start: number, end: number): void {
    if (isBooleanWord(bytes, start, end)) this.append(end - start === 'true'.length);
    else super.appendUtf8(bytes, start, end);
  }

  override truncate(length: number): void {
    for (let row = length; row < this.length; row++) {
      (this.#bits[row >> 3] as number) &= ~(1 << (row & 7));
    }
    super.truncate(length);
  }

  protected resize(capacity: number): void {
    this.#bits = grown(this.#bits, (capacity + 7) >> 3);
  }

  protected buffers() {
    return { values: this.#bits.subarray(0, (this.length + 7) >> 3) };
  }
}
