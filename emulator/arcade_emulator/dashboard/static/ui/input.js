// Rules for the mouse and the keyboard that hold on every page, since any of it may be redrawn.

/** The first click may have put another row, button or dialog under the pointer. */
function ignoreSecondClick(event) {
  const acts = event.target.closest("a, button, tr");
  if (event.detail < 2 || !acts || acts.closest("[data-counts-clicks]")) return;
  event.preventDefault();
  event.stopImmediatePropagation();
}

/** The element that had the focus last, and then its ancestors. */
let focusPath = [];

/** When the focused element is removed, the keyboard goes on from where it stood. */
function keepFocusNearby() {
  if (focusPath[0]?.isConnected !== false || document.activeElement !== document.body) return;
  const nearest = focusPath.find((element) => element.isConnected);
  if (!nearest?.closest(".shell")) return;
  if (!nearest.hasAttribute("tabindex")) {
    nearest.tabIndex = -1;
    nearest.addEventListener("blur", () => nearest.removeAttribute("tabindex"), { once: true });
  }
  nearest.focus({ preventScroll: true });
}

export function installInputRules() {
  addEventListener("click", ignoreSecondClick, { capture: true });
  addEventListener("focusin", (event) => (focusPath = event.composedPath()));
  new MutationObserver(keepFocusNearby).observe(document.body, { childList: true, subtree: true });
}
