const STROKES = {
  check: "M3 8.5l3.2 3.2L13 4.8",
  chevron: "M6 4l4 4-4 4",
  close: "M4 4l8 8M12 4l-8 8",
  error: "M8 1.75a6.25 6.25 0 100 12.5 6.25 6.25 0 000-12.5zM8 4.8v3.7M8 11.1v.1",
  folder: "M1.75 3.5h4.5l1.5 1.75h6.5v7.5H1.75z",
  link: "M6.5 9.5l3-3M7 4.5l1.2-1.2a3.1 3.1 0 014.5 4.5L11.5 9M9 11.5l-1.2 1.2a3.1 3.1 0 01-4.5-4.5L4.5 7",
  plus: "M8 3v10M3 8h10",
  rename: "M2.5 13.5l.7-3.2 7.8-7.8 2.5 2.5-7.8 7.8zM9.5 4l2.5 2.5",
  restart: "M2.75 8a5.25 5.25 0 101.7-3.9L2.75 5.75M2.75 2.5v3.25H6",
  theme: "M13.5 9.7A6 6 0 016.3 2.5a6 6 0 107.2 7.2z",
  trash: "M2.75 4.5h10.5M6.25 4.5v-2h3.5v2M4.25 4.5l.5 9h6.5l.5-9",
  undo: "M5.5 3L2.5 6l3 3M2.5 6h7a3.5 3.5 0 010 7H7",
  warning: "M8 2l6.5 11.5h-13zM8 6.5v3M8 11.6v.1",
};

export type IconName = keyof typeof STROKES;

export function Icon({ name }: { name: IconName }) {
  return (
    <svg class={`icon icon-${name}`} viewBox="0 0 16 16" aria-hidden="true">
      <path d={STROKES[name]} />
    </svg>
  );
}

interface IconButtonProps {
  icon: IconName;
  label: string;
  /** Whether Tab passes it by. */
  isSkipped?: boolean;
  onClick: () => void;
}

export function IconButton({ icon, label, isSkipped, onClick }: IconButtonProps) {
  return (
    <button
      class="icon-button"
      aria-label={label}
      title={label}
      tabIndex={isSkipped ? -1 : undefined}
      onClick={onClick}
    >
      <Icon name={icon} />
    </button>
  );
}
