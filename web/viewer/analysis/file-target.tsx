// A part of a tab that takes files of its own, by a drop or from a dialog.
import type { ComponentChildren, JSX } from 'preact';
import { useRef } from 'preact/hooks';
import { chosenFiles, droppedFiles } from '../dropped-files.js';
import type { TraceFile } from '../trace-files.js';

interface FileTargetProps {
  label: string;
  /** `listed` has those in folders too. It has to be called at once. */
  onFiles(files: { plain: File[]; listed(): TraceFile[] | Promise<TraceFile[]> }): void;
  children(choose: () => void): ComponentChildren;
}

export function FileTarget({ label, onFiles, children }: FileTargetProps): JSX.Element {
  const input = useRef<HTMLInputElement>(null);
  // A drop that went on to the viewer would replace the open trace.
  const onDrag = (event: DragEvent): void => {
    const transfer = event.dataTransfer;
    if (!transfer?.types.includes('Files')) return;
    event.preventDefault();
    event.stopPropagation();
    if (event.type === 'drop') onFiles({ plain: [...transfer.files], listed: () => droppedFiles(transfer) });
  };
  const onChosen = (): void => {
    const { files } = input.current!;
    if (files?.length) onFiles({ plain: [...files], listed: () => chosenFiles(files) });
    input.current!.value = '';
  };
  return (
    // biome-ignore lint/a11y/noStaticElementInteractions: a button inside does what a drop does.
    <div class="file-target" onDragOver={onDrag} onDrop={onDrag}>
      <input type="file" multiple hidden ref={input} onChange={onChosen} aria-label={label} />
      {children(() => input.current!.click())}
    </div>
  );
}
