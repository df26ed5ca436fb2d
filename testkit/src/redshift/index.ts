export { AwsFault } from './aws-json.ts';
export { startControlPlane } from './control-plane.ts';
export { lackingInRedshift } from './grammar.ts';
export * from './sparkify.ts';
export { startRedshift } from './warehouse.ts';
