// For CMake: prints the folder that has the codecs' sources, and gets them first if need be.
import { codecSources } from './lib/codec-sources.mjs';

console.log(await codecSources());
