/** Lets tasks run while their costs fit. One that costs more than there is runs alone. */
export class Budget {
  readonly #total: number;
  readonly #waiting: { cost: number; start: () => void }[] = [];
  #used = 0;

  constructor(total: number) {
    this.#total = total;
  }

  async spend<Result>(cost: number, task: () => Promise<Result>): Promise<Result> {
    await new Promise<void>((start) => {
      this.#waiting.push({ cost, start });
      this.#admit();
    });
    try {
      return await task();
    } finally {
      this.#used -= cost;
      this.#admit();
    }
  }

  #admit(): void {
    for (let first = this.#waiting[0]; first; first = this.#waiting[0]) {
      if (this.#used > 0 && this.#used + first.cost > this.#total) return;
      this.#used += first.cost;
      this.#waiting.shift();
      first.start();
    }
  }
}

export interface Prefetch<Result> {
  /** The bytes that the result holds until it is taken. */
  readonly cost: number;
  readonly start: () => Promise<Result>;
}

/** Yields the results in order, and works ahead as far as both limits allow. */
export async function* prefetch<Result>(
  tasks: Iterable<Prefetch<Result>> | AsyncIterable<Prefetch<Result>>,
  limits: { readonly count: number; readonly bytes: number },
): AsyncIterable<Result> {
  const running: { cost: number; result: Promise<Result> }[] = [];
  let bytes = 0;
  const takeFirst = () => {
    const [first] = running.splice(0, 1) as [(typeof running)[number]];
    bytes -= first.cost;
    return first.result;
  };
  for await (const { cost, start } of tasks) {
    while (running.length >= limits.count || (running.length > 0 && bytes + cost > limits.bytes)) {
      yield await takeFirst();
    }
    const result = start();
    // A failure is reported when its turn comes, or not at all if the reader stops before that.
    result.catch(() => {});
    running.push({ cost, result });
    bytes += cost;
  }
  while (running.length > 0) yield await takeFirst();
}

export function groupBy<Item, Key>(
  items: Iterable<Item>,
  keyOf: (item: Item) => Key,
): Map<Key, Item[]> {
  const groups = new Map<Key, Item[]>();
  for (const item of items) {
    const key = keyOf(item);
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return groups;
}

export function sumOf<Item>(items: readonly Item[], amountOf: (item: Item) => number): number {
  return items.reduce((sum, item) => sum + amountOf(item), 0);
}
