import type { JSX } from 'preact';

const PATHS = {
  open: 'M2 4.5v8h12v-7H8L6.5 3.5H2z',
  download: 'M8 2.5v8M4.5 7.5 8 11l3.5-3.5M3 13.5h10',
  help: 'M5.8 6a2.2 2.2 0 1 1 3.3 1.9C8.4 8.3 8 8.7 8 9.6M8 12.3v.2',
  theme: 'M13.5 9.5A5.8 5.8 0 0 1 6.5 2.5a5.8 5.8 0 1 0 7 7z',
  close: 'M4 4l8 8M12 4l-8 8',
  down: 'M4.5 6.5 8 10l3.5-3.5',
  up: 'M4.5 9.5 8 6l3.5 3.5',
  right: 'M6.5 4.5 10 8l-3.5 3.5',
  back: 'M13 8H3M7 4 3 8l4 4',
  forward: 'M3 8h10M9 4l4 4-4 4',
  pin: 'M5.5 2.5h5M6.5 2.5V7l-2 2.5h7l-2-2.5V2.5M8 9.5v4',
  fold: 'M5 3l3 3 3-3M5 13l3-3 3 3',
  unfold: 'M5 6l3-3 3 3M5 10l3 3 3-3',
  search: 'M11.5 7a4.5 4.5 0 1 1-9 0 4.5 4.5 0 0 1 9 0zM10.3 10.3l3.2 3.2',
};

export type IconName = keyof typeof PATHS;

export function Icon({ name }: { name: IconName }): JSX.Element {
  return (
    <svg class="icon" viewBox="0 0 16 16" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}

interface IconButtonProps {
  icon: IconName;
  label: string;
  onClick(): void;
  class?: string;
  pressed?: boolean;
  disabled?: boolean;
}

export function IconButton({
  icon,
  label,
  onClick,
  pressed,
  disabled,
  class: extraClass = '',
}: IconButtonProps): JSX.Element {
  return (
    <button
      type="button"
      class={`quiet square ${extraClass}`}
      title={label}
      aria-label={label}
      aria-pressed={pressed}
      disabled={disabled}
      onClick={onClick}
    >
      <Icon name={icon} />
    </button>
  );
}
