// The script of a helper thread.
import { parentPort } from 'node:worker_threads';
import { helperMethods } from '../lib/threads/helper-methods.js';
import { type Port, serve } from '../lib/threads/rpc.js';
import { nodePlatform } from './node-platform.js';

serve(helperMethods(nodePlatform), parentPort as unknown as Port);
