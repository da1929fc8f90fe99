// The timeline's elements: track titles and the tooltip here, and the canvases that the stage draws on.
import type { JSX } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { formatDuration } from '../../lib/presentation/units.js';
import type { Item } from '../../lib/store/store-model.js';
import { cssColor } from '../theme.js';
import { RULER_HEIGHT } from '../timeline/draw.js';
import { KeyInput } from '../timeline/keys.js';
import { type Point, PointerInput } from '../timeline/pointer.js';
import type { Scene, VisibleBand } from '../timeline/scene.js';
import { TimelineStage } from '../timeline/stage.js';
import { allBandKeys } from '../timeline/tracks.js';
import type { ViewerProps } from '../viewer.js';
import { Icon, IconButton } from './icons.js';
import { Resizer } from './resizer.js';

const TITLE_HEIGHT = 23;

function BandTitle({
  viewer,
  visible: { band, y, clipTop },
  palette,
}: ViewerProps & { visible: VisibleBand; palette: Uint32Array }): JSX.Element {
  const { collapsed, pinned } = viewer.state;
  const toggleCollapsed = (): void => {
    const next = new Set(collapsed);
    if (!next.delete(band.key)) next.add(band.key);
    viewer.update({ collapsed: next });
  };
  const togglePinned = (): void =>
    viewer.update({
      pinned: band.isPinned ? pinned.filter((key) => key !== band.key) : [...pinned, band.key],
    });
  const isChart = band.shelves[0]?.kind === 'counter' && !band.isCollapsed;
  // The title of a tall band stays in sight while its top scrolls away.
  const paddingTop = Math.max(0, Math.min(clipTop - y, band.height - TITLE_HEIGHT));
  const style = { top: `${y + RULER_HEIGHT}px`, height: `${band.height}px`, paddingTop: `${paddingTop}px` };
  return (
    <li
      class={`band ${band.isProcess ? 'process' : ''} ${band.isPinned ? 'pinned' : ''} ${band.isChild && !band.isPinned ? 'child' : ''}`}
      style={style}
    >
      {band.color !== undefined && (
        <i class="thread-color" style={{ background: cssColor(palette[band.color]!) }} />
      )}
      <button
        type="button"
        class="band-title"
        title={[
          ...(band.path ? [band.title, ...band.path.toReversed()] : [`${band.title} ${band.note}`.trim()]),
          !band.isHeading && band.process,
        ]
          .filter(Boolean)
          .join(', in ')}
        aria-expanded={band.canCollapse ? !band.isCollapsed : undefined}
        disabled={!band.canCollapse}
        onClick={toggleCollapsed}
      >
        <Icon name={band.isCollapsed ? 'right' : 'down'} />
        <span>
          {band.title} {!isChart && <small>{band.note}</small>}
        </span>
      </button>
      <small class="band-lines">
        {band.isPinned && band.process && <div>{band.process}</div>}
        {isChart && <div class="value-range">{band.note}</div>}
      </small>
      {!band.isHeading && (
        <IconButton
          class="pin"
          icon="pin"
          label={`Pin ${band.title}`}
          pressed={band.isPinned}
          onClick={togglePinned}
        />
      )}
    </li>
  );
}

function Tooltip({ item, at, width }: { item: Item; at: Point; width: number }): JSX.Element {
  const side = at.x > width / 2 ? { right: `${width - at.x + 8}px` } : { left: `${at.x + 14}px` };
  const figure =
    item.value ?? (item.dur > 0 ? `${item.isUnfinished ? '≥ ' : ''}${formatDuration(item.dur)}` : undefined);
  return (
    <div class="tooltip" role="tooltip" style={{ ...side, top: `${Math.max(0, at.y - 30)}px` }}>
      {figure !== undefined && <strong>{figure}</strong>} {item.name}
    </div>
  );
}

export function Timeline({ viewer, keyTarget }: ViewerProps & { keyTarget: EventTarget }): JSX.Element {
  const root = useRef<HTMLElement>(null);
  const stage = useRef<TimelineStage | undefined>(undefined);
  const [scene, setScene] = useState<Scene | undefined>(undefined);
  const [hover, setHover] = useState<{ item: Item; at: Point } | undefined>(undefined);

  useLayoutEffect(() => {
    const find = <Found extends HTMLElement>(name: string): Found =>
      root.current!.querySelector<Found>(`.${name}`)!;
    const created = new TimelineStage(viewer, {
      scroller: find('scroller'),
      spacer: find('spacer'),
      gutter: find('gutter'),
      canvas: find('tracks'),
      minimap: find('minimap'),
      rulerBase: find('ruler-base'),
    });
    new KeyInput(created, new PointerInput(created, (item, at) => setHover(item && { item, at })), keyTarget);
    created.onScene = setScene;
    viewer.stage = stage.current = created;
    setScene(created.scene);
    return () => {
      created.close();
      if (viewer.stage === created) viewer.stage = undefined;
    };
  }, [viewer, keyTarget]);

  const { trace, trackFilter, collapsed, showsUsedInstants, titlesWidth } = viewer.state;
  const bands = scene?.bands ?? [];
  const hasCollapsed = collapsed.size > 0;
  return (
    <main class="timeline" ref={root} style={titlesWidth ? { '--titles-width': `${titlesWidth}px` } : {}}>
      <Resizer
        label="Width of the titles"
        axis="x"
        size={() => stage.current!.elements.gutter.offsetWidth}
        onSize={(width) => viewer.changeSettings({ titlesWidth: width })}
      />
      <div class="overview">
        <div class="corner">
          <input
            type="search"
            placeholder="Filter"
            aria-label="Filter tracks"
            value={trackFilter}
            onInput={(event) => viewer.update({ trackFilter: event.currentTarget.value })}
          />
          <IconButton
            icon={hasCollapsed ? 'unfold' : 'fold'}
            label={hasCollapsed ? 'Expand all tracks' : 'Collapse all tracks'}
            onClick={() =>
              viewer.update({
                collapsed: new Set(hasCollapsed ? [] : allBandKeys(trace!, showsUsedInstants)),
              })
            }
          />
          {trace?.shelves.some(({ kind }) => kind === 'used-instants') && (
            <label title="Show the instants that begin and end spans">
              <input
                type="checkbox"
                checked={showsUsedInstants}
                onChange={() => viewer.update({ showsUsedInstants: !showsUsedInstants })}
              />
              Span events
            </label>
          )}
        </div>
        <canvas class="minimap" role="img" aria-label="Overview of the whole trace" />
      </div>
      <div class="scroller" tabIndex={-1}>
        <div class="spacer">
          <div class="viewport">
            <div class="gutter">
              <div class="ruler-base figures" />
              <ul aria-label="Tracks">
                {bands.map((visible) => (
                  <BandTitle
                    key={visible.band.key}
                    viewer={viewer}
                    visible={visible}
                    palette={stage.current!.palette}
                  />
                ))}
              </ul>
            </div>
            <div class="plot">
              <canvas
                class="tracks"
                tabIndex={0}
                aria-label="Timeline. W and S zoom, A and D pan, the full stop selects, and the question mark lists all keys."
              />
              {hover && <Tooltip {...hover} width={stage.current?.width ?? 0} />}
              {trackFilter && bands.length === 0 && (
                <p class="no-match muted">No track matches “{trackFilter}”.</p>
              )}
            </div>
          </div>
        </div>
      </div>
    </main>
  );
}
