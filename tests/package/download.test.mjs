import assert from 'node:assert/strict';
import { test } from 'node:test';
import { downloadBytes, MAX_DOWNLOAD_BYTES } from '../../scripts/lib/download.mjs';
import { temporaryFolder, tracedrop } from '../support/cli.mjs';

const skip = Boolean(process.env.TRACEDROP_QUICK) && 'a quick link makes a larger module';

test('the site stays within the limit for its download', { skip }, (t) => {
  const site = temporaryFolder(t);
  assert.equal(tracedrop(['site', site]).status, 0);
  const bytes = downloadBytes(site);
  assert.ok(bytes <= MAX_DOWNLOAD_BYTES, `${bytes} bytes, gzipped`);
});
