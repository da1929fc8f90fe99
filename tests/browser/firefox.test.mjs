// Playwright cannot drive a stock Firefox, so the page drives itself and reports to the test's server.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { requireFirefox } from '../../scripts/lib/packages.mjs';
import { serveStatic } from '../../scripts/lib/static-server.mjs';
import { temporaryFolder } from '../support/cli.mjs';
import { EXPECTED_IN_PAGE, inPage, writeSiteWithTrace } from './smoke.mjs';

/** Firefox's own requests go to the test's server too, as their proxy, and end there. */
function preferences(address) {
  const { hostname, port } = new URL(address);
  const values = {
    'network.proxy.type': 1,
    'network.proxy.http': hostname,
    'network.proxy.http_port': Number(port),
    'network.proxy.ssl': hostname,
    'network.proxy.ssl_port': Number(port),
    'network.proxy.failover_direct': false,
    'network.proxy.allow_bypass': false,
    'network.dns.disabled': true,
    'network.captive-portal-service.enabled': false,
    'network.connectivity-service.enabled': false,
    'datareporting.policy.dataSubmissionEnabled': false,
  };
  return Object.entries(values)
    .map(([key, value]) => `user_pref(${JSON.stringify(key)}, ${JSON.stringify(value)});\n`)
    .join('');
}

test('Firefox opens a trace in the site, draws it, selects a slice and steps through the history', {
  timeout: 180_000,
}, async (t) => {
  const program = requireFirefox();
  let stop;
  t.after(() => stop?.()); // Before its folder is removed.
  const folder = temporaryFolder(t);
  writeSiteWithTrace(folder);
  writeFileSync(
    join(folder, 'drive.js'),
    `(${inPage})().catch(String).then((result) => fetch('result?' + encodeURIComponent(JSON.stringify(result))))`,
  );
  writeFileSync(
    join(folder, 'test.html'),
    `${readFileSync(join(folder, 'index.html'))}<script src="drive.js"></script>`,
  );

  let report;
  const reported = new Promise((resolve) => {
    report = resolve;
  });
  const server = await serveStatic(folder, {
    '/result': (query) => {
      report(JSON.parse(decodeURIComponent(query)));
      return [];
    },
  });
  const profile = join(folder, 'profile');
  mkdirSync(profile);
  writeFileSync(join(profile, 'user.js'), preferences(server.address));
  const firefox = spawn(
    program,
    ['--headless', '--no-remote', '--profile', profile, `${server.address}test.html`],
    { stdio: 'ignore', detached: true, env: { ...process.env, HOME: profile } },
  );
  const exited = once(firefox, 'exit');
  stop = async () => {
    server.close();
    if (firefox.exitCode === null) process.kill(-firefox.pid, 'SIGKILL');
    await exited;
  };
  assert.deepEqual(await Promise.race([reported, exited]), EXPECTED_IN_PAGE);
});
