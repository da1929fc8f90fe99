import assert from 'node:assert/strict';
import { test } from 'node:test';
import { openSource, Store } from '../../build/wasm/internal.js';
import { CVF_TAG, CvfWriter } from '../../scripts/generators/cvf.mjs';

const events = '[{"ph":"X","name":"a","pid":1,"tid":1,"ts":1,"dur":1}]';
const text = 'line\n'.repeat(2_000_000);
const sources = JSON.stringify({ files: { 'a.py': [text, 1] } });

for (const [format, bytes] of Object.entries({
  json: Buffer.from(`{"traceEvents":${events},"file_info":${sources}}`),
  cvf: new CvfWriter().events(events).u8(CVF_TAG.fileInfo).block(sources).take(),
})) {
  test(`stopping inside a top-level member of ${format} closes it where it stands`, async () => {
    const store = await Store.open(await openSource(bytes), {});
    let batches = 0;
    await store.load(() => {
      if (store.core.eventCount > 0 && ++batches >= 4) store.core.stop();
    });
    const { extras, warnings } = store.core.info;
    const [kept] = extras.file_info.files['a.py'];
    assert.ok(kept.length > 0 && kept.length < text.length && text.startsWith(kept));
    assert.deepEqual(warnings, []);
  });
}
