import { chromium } from 'playwright-core';
import { requireChromium } from './packages.mjs';

/**
 * Headless Chromium that can reach only 127.0.0.1: any other host fails to resolve, and any other port of
 * this machine is the caller's to block.
 * @param {string[]} [flags] @returns {Promise<import('playwright-core').Browser>}
 */
export function launchChromium(flags = []) {
  return chromium.launch({
    executablePath: requireChromium(),
    args: [
      '--disable-gpu',
      '--enable-unsafe-swiftshader',
      '--disable-quic',
      '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1',
      ...flags,
    ],
  });
}

/**
 * Lets a peer viewer ask nothing but its own server. Perfetto, for one, looks for a local service.
 * @param {import('playwright-core').BrowserContext} context @param {string} address
 */
export async function confineTo(context, address) {
  await context.route(
    (url) => /^https?:/.test(url.protocol) && !url.href.startsWith(address),
    (route) => route.abort(),
  );
  await context.routeWebSocket(/./, (socket) => socket.close());
}
