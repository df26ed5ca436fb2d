/** Node compiles its own modules anew once a flag has changed, so a short run sets none. */
const LONG_RUN_MILLIS = 1000;

/**
 * V8 counts Arrow's buffers as growth of the small heap, and would collect all garbage after every
 * few batches. This lets the heap always grow by as much as V8 allows it at most.
 */
export function collectGarbageLessOften(): void {
  const setFlag = async () => {
    const { setFlagsFromString } = await import('node:v8');
    setFlagsFromString('--heap-growing-percent=300');
  };
  setTimeout(setFlag, LONG_RUN_MILLIS).unref();
}
