// This process's sockets. The diagnostic report is Node's only public list of them.
import { isMainThread } from "node:worker_threads";
import { listDescriptors, tcpSockets } from "./descriptors.js";

/** A Unix socket has a path. */
type Endpoint = { host: string; port: number } | string;

interface Report {
  libuv: { fd?: number; localEndpoint?: Endpoint | null; remoteEndpoint?: Endpoint | null }[];
}

export interface Sockets {
  /** The ports and paths at which this process listens. */
  listening: (number | string)[];
  /** The servers in other processes that it is connected to. */
  servers: { name: string; portOrPath: number | string }[];
}

const LAST_STANDARD_STREAM = 2;

const portOrPath = (end: Endpoint) => (typeof end === "string" ? end : end.port);
const host = (end?: Endpoint | null) => (typeof end === "object" ? end?.host : undefined);

export function listSockets(): Sockets {
  const report = process.report as NodeJS.ProcessReport & { excludeNetwork: boolean };
  const { excludeNetwork } = report;
  report.excludeNetwork = true;
  const { libuv } = report.getReport() as Report;
  report.excludeNetwork = excludeNetwork;

  // A driver such as Prisma's connects in native code. In a thread, we could not tell its sockets
  // from those of the runner's other threads.
  const unlisted = listDescriptors().filter(({ fd }) => !libuv.some((each) => each.fd === fd));
  const native = isMainThread ? tcpSockets(unlisted) : [];
  const sockets = [...libuv, ...native].filter(({ fd = 0 }) => fd > LAST_STANDARD_STREAM);
  const listening = sockets.flatMap(({ localEndpoint: local, remoteEndpoint: remote }) =>
    local && !remote ? [portOrPath(local)] : [],
  );
  const servers = sockets.flatMap(({ localEndpoint: local, remoteEndpoint: remote }) => {
    if (!remote) return [];
    const isAccepted = local && listening.includes(portOrPath(local));
    const isToItself = host(local) === host(remote) && listening.includes(portOrPath(remote));
    if (isAccepted || isToItself) return [];
    const name = typeof remote === "string" ? remote : `${remote.host}:${remote.port}`;
    return [{ name, portOrPath: portOrPath(remote) }];
  });
  return { listening, servers };
}
