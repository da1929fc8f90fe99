// The package's entry point for Node.js.
import { usePlatform } from '../lib/platform.js';
import { nodePlatform } from './node-platform.js';

usePlatform(nodePlatform);

export * from '../lib/api/index.js';
