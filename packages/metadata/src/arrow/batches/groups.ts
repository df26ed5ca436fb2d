/** Where runs of these sizes start, and then the sum of all. */
export function startsOfSizes(sizes: Int32Array): Int32Array {
  const starts = new Int32Array(sizes.length + 1);
  for (let run = 0; run < sizes.length; run++) {
    starts[run + 1] = (starts[run] as number) + (sizes[run] as number);
  }
  return starts;
}

/** A counting sort: the members of group `g` are `order[starts[g]]` up to `order[starts[g + 1]]`. */
export function sortByGroup(
  groupOf: Int32Array,
  groups: number,
): { order: Int32Array; starts: Int32Array } {
  const sizes = new Int32Array(groups);
  for (let member = 0; member < groupOf.length; member++) {
    (sizes[groupOf[member] as number] as number)++;
  }
  const starts = startsOfSizes(sizes);
  const next = starts.slice();
  const order = new Int32Array(groupOf.length);
  for (let member = 0; member < groupOf.length; member++) {
    order[(next[groupOf[member] as number] as number)++] = member;
  }
  return { order, starts };
}
