import type { ComponentChildren, JSX } from 'preact';
import { useRef } from 'preact/hooks';
import { Icon, type IconName } from './icons.js';

/** A button that opens a list of others. Any of them closes it, as do Escape and a click elsewhere. */
export function Menu({
  icon,
  label,
  children,
}: {
  icon: IconName;
  label: string;
  children: ComponentChildren;
}): JSX.Element {
  const menu = useRef<HTMLDetailsElement>(null);
  const close = (): void => menu.current?.removeAttribute('open');
  return (
    <details
      class="menu"
      ref={menu}
      onFocusOut={({ relatedTarget }) => menu.current?.contains(relatedTarget as Node) || close()}
      onClick={({ target }) => (target as Element).closest('button') && close()}
      onKeyDown={(event) => {
        if (event.key !== 'Escape' || !menu.current?.open) return;
        event.preventDefault();
        menu.current.querySelector('summary')?.focus();
        close();
      }}
    >
      <summary class="button" aria-label={label}>
        <Icon name={icon} />
        <span class="wide-only">{label}</span>
      </summary>
      <div class="menu-items" tabIndex={-1}>
        {children}
      </div>
    </details>
  );
}
