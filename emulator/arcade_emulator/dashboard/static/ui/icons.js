import { html } from "../lib/preact.js";

const PATHS = {
  events: "M11 2 4 11.5h5.5L9 18l7-9.5h-5.5z",
  webhooks: "M17.5 2.5 2.5 8.5l6 3 3 6zM8.5 11.5l9-9",
  schedules: "M3 4.5h14V17H3zM3 8.5h14M7 2.5v3.5M13 2.5v3.5",
  triggers: "M2 10h3.5L8 4l4 12 2.5-6H18",
  users: "M10 3a3.2 3.2 0 1 0 0 6.4A3.2 3.2 0 0 0 10 3M3.5 17c.5-6 12.5-6 13 0",
  providers: "M10 2.5 3.5 5v5c0 3.5 2.5 6 6.5 7.5 4-1.5 6.5-4 6.5-7.5V5zM7.5 10l2 2 3.5-4",
  calls: "m4 5 5 5-5 5M11 15h5",
  connectors: "M4 5c0-3 12-3 12 0v10c0 3-12 3-12 0zM4 5c0 3 12 3 12 0M4 10c0 3 12 3 12 0",
  app: "M2.5 3.5h15v13h-15zM8.5 7.5v5l4-2.5z",
  switch: "M6.5 7.5 10 4l3.5 3.5M6.5 12.5 10 16l3.5-3.5",
  copy: "M7 7h10v10H7zM13 4V3H3v10h1",
  check: "m4 10.5 4 4 8-9",
  close: "m5 5 10 10M15 5 5 15",
  missing: "M9 3a6 6 0 1 0 0 12A6 6 0 0 0 9 3M13.5 13.5l4 4",
};

export const Icon = ({ name }) =>
  html`<svg class="icon" viewBox="0 0 20 20" aria-hidden="true"><path d=${PATHS[name]} /></svg>`;
