import type { JSX } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { ViewerProps } from '../viewer.js';
import type { SourceExcerpt } from '../worker/trace-methods.js';
import { shortened } from './facts.js';

/** The source of a function, where the trace has it. Give it the name as its key, so that it starts afresh. */
export function Source({ viewer, name }: ViewerProps & { name: string }): JSX.Element | null {
  const [source, setSource] = useState<SourceExcerpt | undefined>(undefined);
  useEffect(() => viewer.attempt(viewer.worker.source(name).then(setSource)), [viewer, name]);
  if (!source) return null;
  return (
    <figure class="source">
      <figcaption>
        {source.path}:{source.line}
      </figcaption>
      <ol start={source.firstLine}>
        {source.lines.map((text, index) => {
          const line = source.firstLine + index;
          return (
            <li key={line} data-line={line} class={line === source.line ? 'current' : ''}>
              {shortened(text)}
            </li>
          );
        })}
      </ol>
    </figure>
  );
}
