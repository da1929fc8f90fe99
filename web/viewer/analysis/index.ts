import type { ComponentType } from 'preact';
import type { ViewerProps } from '../viewer.js';
import { Compare } from './compare.js';
import { FlameGraph } from './flame.js';
import { FunctionPanel } from './function.js';
import { InstancesPanel } from './instances.js';
import { Totals } from './totals.js';

export { ItemActions } from './item-actions.js';
export { SearchBox } from './search-box.js';

/** The tabs beside the details. Links carry their ids. */
export const PANELS: { id: string; title: string; Component: ComponentType<ViewerProps> }[] = [
  { id: 'totals', title: 'Totals', Component: Totals },
  { id: 'flame', title: 'Flame graph', Component: FlameGraph },
  { id: 'function', title: 'Function', Component: FunctionPanel },
  { id: 'instances', title: 'Instances', Component: InstancesPanel },
  { id: 'compare', title: 'Compare', Component: Compare },
];
