// Brings a view back to where it was scrolled, as its data comes in.
let wanted;

function approach() {
  if (wanted !== undefined) scrollTo(0, wanted);
}

/** Holds that place until the user acts, or another view opens. `undefined` holds none. */
export function returnTo(place) {
  wanted = place;
  requestAnimationFrame(approach);
}

new ResizeObserver(approach).observe(document.body);
for (const action of ["wheel", "touchstart", "pointerdown", "keydown"]) {
  addEventListener(action, () => (wanted = undefined), { capture: true, passive: true });
}
