import { Fragment, type JSX } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { chosenFiles } from '../dropped-files.js';
import { isUntimed, isWhole } from '../state.js';
import { isTyping } from '../timeline/keys.js';
import type { Viewer, ViewerProps } from '../viewer.js';
import { Drawer } from './drawer.js';
import { Help } from './help.js';
import { Landing } from './landing.js';
import { Notices } from './notices.js';
import { Timeline } from './timeline.js';
import { Toolbar } from './toolbar.js';

export interface Choosers {
  chooseFiles(): void;
  chooseFolder(): void;
}

/** The keys that work with or without a trace. Returns whether the key was one of them. */
function runKey(event: KeyboardEvent, viewer: Viewer, root: HTMLElement, chooseFiles: () => void): boolean {
  const hasCommand = event.ctrlKey || event.metaKey;
  const searchBox = root.querySelector<HTMLInputElement>('.search input');
  const { selected, selection, search } = viewer.state;
  if (hasCommand && event.key === 'o') {
    chooseFiles();
  } else if (searchBox && (hasCommand ? event.key === 'f' : event.key === '/' && !isTyping(event))) {
    searchBox.focus();
    searchBox.select();
  } else if (isTyping(event) || hasCommand) {
    return false;
  } else if (event.key === 'Backspace') {
    viewer.history.go(event.shiftKey ? 1 : -1);
  } else if (event.key === '?') {
    viewer.update({ isHelpOpen: true });
  } else if (event.key === 'Escape') {
    viewer.update(
      selected || selection
        ? { selected: undefined, selection: undefined }
        : search
          ? { search: '' }
          : { panel: undefined },
    );
  } else {
    return false;
  }
  return true;
}

export function App({ viewer, host }: ViewerProps & { host: HTMLElement }): JSX.Element {
  const { source, trace, theme, isHelpOpen, toast } = viewer.state;
  const root = useRef<HTMLDivElement>(null);
  const fileInput = useRef<HTMLInputElement>(null);
  const [isDraggedOver, setDraggedOver] = useState(false);
  // As the page it takes every key, and when embedded only those pressed inside it.
  const keyTarget = host.hasAttribute('page') ? window : host;

  const choose = (isFolder: boolean): void => {
    fileInput.current!.webkitdirectory = isFolder;
    fileInput.current!.click();
  };
  const choosers: Choosers = { chooseFiles: () => choose(false), chooseFolder: () => choose(true) };
  const onChosen = (): void => {
    const input = fileInput.current!;
    const files = chosenFiles(input.files!);
    const hasChosen = input.files!.length > 0;
    input.value = '';
    input.webkitdirectory = false;
    if (hasChosen) viewer.attempt(viewer.loader.accept(files));
  };

  useLayoutEffect(() => {
    const onKey = (event: Event): void => {
      if (
        !event.defaultPrevented &&
        runKey(event as KeyboardEvent, viewer, root.current!, choosers.chooseFiles)
      )
        event.preventDefault();
    };
    keyTarget.addEventListener('keydown', onKey);
    return () => keyTarget.removeEventListener('keydown', onKey);
  }, [keyTarget]);

  const isShown = trace && (isWhole(viewer.state) || (trace.shelves.length > 0 && !isUntimed(trace)));
  return (
    // biome-ignore lint/a11y/noStaticElementInteractions: the buttons do for the keyboard what dropping does.
    <div
      class={`app ${isDraggedOver ? 'dragged-over' : ''}`}
      data-theme={theme}
      tabIndex={-1}
      ref={root}
      onDragOver={(event) => setDraggedOver(event.dataTransfer?.types.includes('Files') ?? false)}
      onDragLeave={() => setDraggedOver(false)}
      onDrop={() => setDraggedOver(false)}
    >
      <input type="file" multiple hidden ref={fileInput} onChange={onChosen} aria-label="Trace files" />
      <Toolbar viewer={viewer} {...choosers} />
      <Fragment key={source}>
        <Notices viewer={viewer} {...choosers} />
        {!isShown && <Landing viewer={viewer} {...choosers} />}
        {isShown && !isUntimed(trace) && <Timeline viewer={viewer} keyTarget={keyTarget} />}
        {isShown && <Drawer viewer={viewer} trace={trace} />}
      </Fragment>
      {isHelpOpen && <Help viewer={viewer} />}
      <div role="status">{toast && <div class="toast">{toast}</div>}</div>
    </div>
  );
}
