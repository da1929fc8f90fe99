// Builds dist/ from a fresh clone, installing what is missing. Only what has changed is compiled again.
import { compileWasm } from './lib/compile.mjs';
import { installDependencies } from './lib/dependencies.mjs';

installDependencies();
const modules = await compileWasm();
const { bundle } = await import('./lib/bundle.mjs');
await bundle(modules);
