// A browser drops the focus when its element is removed or hidden, and a keyboard user has to start again.

const REGIONS = "[role=tree], [role=tabpanel], section, .pane, header, main";

/** From now on, lost focus goes to what is left of the region that held it. */
export function keepFocus(): void {
  /** The focused element, then all that is around it. */
  let trail: HTMLElement[] = [];
  addEventListener("focusin", (event) => {
    trail = event.composedPath().filter((step) => step instanceof HTMLElement);
  });

  const isShown = (element: HTMLElement) => element.getClientRects().length > 0;
  new MutationObserver(() => {
    const [focused] = trail;
    if (!focused || ![document.body, focused].includes(document.activeElement as HTMLElement)) return;
    if (focused === document.activeElement ? !focused.closest(".pane") || isShown(focused) : focused.isConnected)
      return;
    const left = trail.find((element) => element.matches(REGIONS) && isShown(element));
    const region = left ?? document.querySelector("main");
    const heir = region?.matches("[role=tree]")
      ? (region.querySelector<HTMLElement>("[tabindex='0']") ?? region)
      : region;
    if (heir && !heir.hasAttribute("tabindex")) heir.tabIndex = -1;
    heir?.focus({ preventScroll: true });
  }).observe(document.body, { subtree: true, childList: true, attributeFilter: ["data-pane"] });
}
