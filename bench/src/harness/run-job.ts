import { JOB_MARK, type Timed } from './contender.ts';

const [module = '', name = '', args = 'null'] = process.argv.slice(2);
let seconds: number | undefined;

const timed: Timed = async (work) => {
  const start = performance.now();
  const result = await work();
  seconds = (seconds ?? 0) + (performance.now() - start) / 1000;
  return result;
};

const outcome = await (await import(module))[name](JSON.parse(args), timed);
console.log(`\n${JOB_MARK}${JSON.stringify({ seconds, outcome })}`);
