// Brings a view back to where it was scrolled, as its data comes in.
let wanted;

function approach() {
  if (wanted === undefined) return;
  scrollTo(0, wanted);
  if (scrollY >= wanted - 1) wanted = undefined;
}

/** Aims at that place until the page is long enough, or the user acts. `undefined` ends that. */
export function returnTo(place) {
  wanted = place;
  requestAnimationFrame(approach);
}

new ResizeObserver(approach).observe(document.body);
for (const action of ["wheel", "touchstart", "pointerdown", "keydown"]) {
  addEventListener(action, () => (wanted = undefined), { capture: true, passive: true });
}
