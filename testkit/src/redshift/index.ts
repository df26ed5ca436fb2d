export * from './sparkify.ts';
