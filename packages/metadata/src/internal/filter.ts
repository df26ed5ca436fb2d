export {
  type Condition,
  conditionsOf,
  type Filter,
  filterColumns,
  foldFilter,
  invalidFilter,
  joinFilters,
  type Operator,
} from '../filter/filter.ts';
export { type Comparisons, parseFilter, type Scalar, type Where } from '../filter/parse-filter.ts';
export { printFilter, valueText } from '../filter/print-filter.ts';
export { differInForm, TEXT_FORM } from '../filter/text-order.ts';
