// The package's entry point for browsers and workers.
import { browserPlatform } from './browser-platform.js';
import { usePlatform } from './platform.js';

usePlatform(browserPlatform);

export * from './api/index.js';
