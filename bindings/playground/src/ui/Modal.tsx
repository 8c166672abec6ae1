import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";

/** A dialog that is open for as long as it is drawn. Closing it gives the focus back to where it was. */
export function Modal(props: {
  title: string;
  onClose: () => void;
  children: (close: () => void) => ComponentChildren;
}) {
  const { title, onClose, children: draw } = props;
  const dialog = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => dialog.current?.showModal(), []);

  function close(): void {
    dialog.current?.close();
    onClose();
  }

  return (
    <dialog ref={dialog} aria-label={title} onCancel={close}>
      <h2>{title}</h2>
      {draw(close)}
    </dialog>
  );
}
