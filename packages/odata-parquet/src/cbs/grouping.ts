/** Where each run of rows with the same codes starts, and then the number of rows. */
export function runStarts(dimensions: readonly Int32Array[], rows: number): Int32Array {
  const isStart = new Uint8Array(rows + 1);
  for (const codes of dimensions) {
    for (let row = 1; row < rows; row++) if (codes[row] !== codes[row - 1]) isStart[row] = 1;
  }
  const starts = new Int32Array(rows + 1);
  let runs = 1;
  for (let row = 1; row < rows; row++) if (isStart[row] === 1) starts[runs++] = row;
  starts[runs] = rows;
  return starts.subarray(0, runs + 1);
}

/** The rows of these runs, in order, and how many each run has. */
export function rowsOfRuns(runs: Int32Array, starts: Int32Array) {
  const sizes = runs.map((run) => (starts[run + 1] as number) - (starts[run] as number));
  const rows = new Int32Array(sizes.reduce((sum, size) => sum + size, 0));
  let at = 0;
  for (const run of runs) {
    const end = starts[run + 1] as number;
    for (let row = starts[run] as number; row < end; row++) rows[at++] = row;
  }
  return { rows, sizes };
}

/** Numbers the distinct combinations of codes, in the order in which they first appear. */
export function numberCombinations(dimensions: readonly Int32Array[], length: number) {
  const numberOf = new Int32Array(length);
  let count = 1;
  for (const codes of dimensions) {
    const numbers = new Map<number, number>();
    for (let at = 0; at < length; at++) {
      const pair = (codes[at] as number) * count + (numberOf[at] as number);
      const number = numbers.get(pair) ?? numbers.size;
      if (number === numbers.size) numbers.set(pair, number);
      numberOf[at] = number;
    }
    count = numbers.size;
  }
  return { numberOf, count };
}
