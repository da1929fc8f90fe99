import type { JSX } from 'preact';
import { ICON_URL } from '../../lib/presentation/saved-html.js';
import type { SampleName } from '../trace-files.js';
import type { ViewerProps } from '../viewer.js';
import type { Choosers } from './app.js';

const FORMATS = [
  ['Tracy', '.tracy'],
  ['Spall', '.spall'],
  ['VizTracer', '.cvf'],
  ['byond-tracy', '.utracy'],
  ['vmprof', '.prof'],
  ['LTTng and CTF', 'the folder'],
  ['Trace Event', '.json'],
  ['Compressed', '.gz .zst .lz4 .zip .tar'],
];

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
        {FORMATS.map(([name, ending]) => (
          <div key={name}>
            <dt>{name}</dt>
            <dd>{ending}</dd>
          </div>
        ))}
      </dl>
      <div class="row">
        <span class="muted">No trace at hand?</span>
        <button type="button" onClick={openSample('game', 'sample-game.json')}>
          Sample: a game loop
        </button>
        <button type="button" onClick={openSample('large', 'sample-large.spall')}>
          Sample: 5 million slices
        </button>
      </div>
    </main>
  );
}
