// The programs that `serve --start` runs.
import { emulator } from "../lib/api.js";
import { html, useLayoutEffect, useRef, useState } from "../lib/preact.js";
import { Action } from "../ui/actions.js";
import { Card, Empty, Facts, Heading, Live } from "../ui/layout.js";
import { Badge, Text } from "../ui/values.js";

const NEAR_THE_END_PX = 24;

/** Follows the end of the output. The text stands still while the user has scrolled up. */
function Output({ text }) {
  const frame = useRef();
  const [held, setHeld] = useState(null);
  const shown = held ?? text;
  useLayoutEffect(() => {
    const box = frame.current.querySelector("pre");
    if (held === null) box.scrollTop = box.scrollHeight;
  }, [shown, held]);
  function noteScroll({ target: box }) {
    const atTheEnd = box.scrollHeight - box.scrollTop - box.clientHeight < NEAR_THE_END_PX;
    setHeld(atTheEnd ? null : shown);
  }
  return html`
    <div class="output" ref=${frame} onScrollCapture=${noteScroll}>
      <h3>The end of its output${shown !== text && ". It has more: scroll down to follow it."}</h3>
      <${Text} label="Output">${shown || html`<span class="muted">None so far.</span>`}<//>
    </div>`;
}

function stateInWords({ state, exit_status }) {
  if (state !== "exited" || exit_status === null) return state;
  return exit_status < 0 ? `ended by signal ${-exit_status}` : `exited with ${exit_status}`;
}

function modeOf({ on_clock, real_time }) {
  if (real_time) {
    return { Clock: "Real time, by --real-time", "May use": "Any store and any file" };
  }
  if (!on_clock) {
    return { Clock: "Real time: it does not follow an advance" };
  }
  return {
    Clock: "The emulator's",
    "May use": "Only what is throwaway. Each refusal is marked in its output",
  };
}

function Process({ process }) {
  const facts = {
    Command: html`<code>${process.command}</code>`,
    ...(process.state !== "exited" && modeOf(process)),
  };
  return html`
    <${Card} title=${process.role === "app" ? "App process" : "Service"}
      actions=${html`<${Badge} status=${process.state}>${stateInWords(process)}<//>`}>
      <${Facts} of=${facts} />
      <${Output} text=${process.output} />
    <//>`;
}

async function restart() {
  const { processes } = await emulator.post("/app/restart");
  const down = processes.find(({ state }) => state === "exited");
  const name = down?.role === "app" ? "The app" : "A service";
  if (down) throw new Error(`${name} was started again, but has ${stateInWords(down)}.`);
  const isStarting = processes.some(({ state }) => state === "starting");
  return isStarting ? "The app is starting, and does not listen yet." : "The app was restarted.";
}

function draw({ processes }) {
  const empty = html`
    <${Card}>
      <${Empty} icon="app" title="No app">
        The emulator runs one with serve --start, and shows it in the main world.
      <//>
    <//>`;
  return html`
    <${Heading} title="App"
      about="The programs that the emulator has started. Restart leaves a running service alone.">
      ${processes.length > 0 && html`<${Action} kind="primary" run=${restart}>Restart<//>`}
    <//>
    ${processes.map((process) => html`<${Process} key=${process.id} process=${process} />`)}
    ${!processes.length && empty}`;
}

export const App = () => html`<${Live} load=${() => emulator.get("/app")}>${draw}<//>`;
