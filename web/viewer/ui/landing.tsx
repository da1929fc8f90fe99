import type { JSX } from 'preact';
import { FORMATS } from '../../lib/presentation/formats.js';
import { ICON_URL } from '../../lib/presentation/saved-html.js';
import type { SampleName } from '../trace-files.js';
import type { ViewerProps } from '../viewer.js';
import type { Choosers } from './app.js';

function formatNames(areSampled: boolean): JSX.Element[] {
  return Object.values(FORMATS)
    .filter(({ isSampled }) => isSampled === areSampled)
    .sort((a, b) => a.title.localeCompare(b.title, 'en'))
    .map(({ title, fileNames }) => (
      <span key={title} title={fileNames}>
        {title}
      </span>
    ));
}

export function Landing({ viewer, chooseFiles, chooseFolder }: ViewerProps & Choosers): JSX.Element {
  const { load, title } = viewer.state;
  const openSample = (sample: SampleName, path: string) => () =>
    viewer.attempt(viewer.loader.open({ list: async () => ({ files: [{ path, sample }] }) }));
  if ('progress' in load) {
    return (
      <main class="landing">
        <p class="muted">Reading {load.phase === 'trying' ? load.title : title}…</p>
      </main>
    );
  }
  return (
    <main class="landing">
      {load.phase === 'failed' && (
        <div class="failure" role="alert">
          <strong>This trace could not be opened</strong>
          <p>{load.error}</p>
        </div>
      )}
      <div class="drop-zone">
        <img src={ICON_URL} alt="" width="56" height="56" />
        <h1>Drop a trace here</h1>
        <p class="muted">
          A file, several files or a folder. It is read in this tab, and nothing is uploaded.
        </p>
        <div class="row">
          <button type="button" class="primary" onClick={chooseFiles}>
            Choose files
          </button>
          <button type="button" onClick={chooseFolder}>
            Choose a folder
          </button>
        </div>
      </div>
      <dl class="formats">
        <dt>Traces</dt>
        <dd>{formatNames(false)}</dd>
        <dt>Profiles</dt>
        <dd>{formatNames(true)}</dd>
        <dt>Also inside</dt>
        <dd>
          {['.gz', '.zst', '.lz4', '.zip', '.tar', 'a saved page'].map((wrapper) => (
            <span key={wrapper}>{wrapper}</span>
          ))}
        </dd>
      </dl>
      <div class="row">
        <p class="muted">No trace at hand?</p>
        <button type="button" onClick={openSample('game', 'sample-game.json')}>
          Sample: a game loop
        </button>
        <button type="button" onClick={openSample('sampled', 'sample-game.cpuprofile')}>
          Sample: a CPU profile
        </button>
        <button type="button" onClick={openSample('large', 'sample-large.spall')}>
          Sample: 5 million slices
        </button>
      </div>
    </main>
  );
}
