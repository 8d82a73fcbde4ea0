// The stores that this process has open by way of native code, which Node itself does not list.
import fs from "node:fs";
import { tmpdir } from "node:os";
import { sep } from "node:path";

// These are kept from the start, so that a test's mock of the file system does not blind us.
const { fstatSync, readdirSync, readFileSync, readlinkSync, readSync, realpathSync } = fs;

const SQLITE_HEADER = "SQLite format 3\0";
/** These are Linux's states of a TCP socket. */
const [ESTABLISHED, LISTENING] = ["01", "0A"];

export interface Descriptor {
  fd: number;
  kind: "file" | "socket";
  inode: number;
}

export interface TcpSocket {
  fd: number;
  localEndpoint: { host: string; port: number };
  remoteEndpoint: { host: string; port: number } | null;
}

export function listDescriptors(): Descriptor[] {
  return (attempt(() => readdirSync("/dev/fd")) ?? []).map(Number).flatMap((fd) => {
    const stats = attempt(() => fstatSync(fd));
    if (!stats?.isFile() && !stats?.isSocket()) return [];
    return [{ fd, kind: stats.isFile() ? "file" : "socket", inode: stats.ino }];
  });
}

/** Names the open SQLite files, apart from temporary ones. Only Linux tells their paths. */
export function lastingSqliteFiles(descriptors: Descriptor[]): string[] {
  return descriptors.flatMap(({ fd, kind }) => {
    if (kind !== "file") return [];
    // To open and close the file ourselves would release the locks that SQLite holds on it.
    const start = Buffer.alloc(SQLITE_HEADER.length);
    attempt(() => readSync(fd, start, 0, start.length, 0));
    if (start.toString() !== SQLITE_HEADER) return [];
    const path = attempt(() => readlinkSync(`/proc/self/fd/${fd}`));
    if (!path) return ["a SQLite file"];
    return isTemporary(path) ? [] : [`the SQLite file ${path}`];
  });
}

/** The TCP sockets among the descriptors, in the form of Node's report. Only Linux has this list. */
export function tcpSockets(descriptors: Descriptor[]): TcpSocket[] {
  const sockets = descriptors.filter(({ kind }) => kind === "socket");
  if (!sockets.length) return [];
  const read = (name: string) => attempt(() => readFileSync(`/proc/self/net/${name}`, "utf8"));
  return [read("tcp"), read("tcp6")]
    .flatMap((table = "") => table.split("\n"))
    .flatMap((line) => {
      const [, local = "", remote = "", state, , , , , , inode] = line.trim().split(/\s+/);
      const fd = sockets.find((each) => each.inode === Number(inode))?.fd;
      if (fd === undefined || (state !== ESTABLISHED && state !== LISTENING)) return [];
      const remoteEndpoint = state === LISTENING ? null : endpoint(remote);
      return [{ fd, localEndpoint: endpoint(local), remoteEndpoint }];
    });
}

/** Linux writes an address as hexadecimal words of four bytes, each with its lowest byte first. */
function endpoint(text: string): TcpSocket["localEndpoint"] {
  const [address = "", port = ""] = text.split(":");
  const bytes = Buffer.from(address, "hex").swap32();
  const inSixes = () => new URL(`http://[${bytes.toString("hex").match(/.{4}/g)?.join(":")}]`);
  const host = bytes.length === 4 ? bytes.join(".") : inSixes().hostname.slice(1, -1);
  return { host, port: Number.parseInt(port, 16) };
}

/** A project may itself lie in the temporary folder, and its own files are still the user's. */
function isTemporary(path: string): boolean {
  const isIn = (folder: string) => path.startsWith(attempt(() => realpathSync(folder)) + sep);
  return isIn(tmpdir()) && !isIn(process.cwd());
}

/** A descriptor may be closed meanwhile, or be open only for writing. */
function attempt<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}
