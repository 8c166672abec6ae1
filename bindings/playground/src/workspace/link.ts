// Links whose fragment holds the files: JSON, gzipped, in base64url. The checksum of gzip tells a damaged one.

import type { FileContent } from "gruntle";

import { readScene, type Scene } from "./scene";
import { type Edits, type Files, isCleanPath, patched } from "./tree";

export const LINK = "files=";
/** Browsers take more, but forums and chats cut links long before. */
const LONGEST_LINK = 64_000;
const LARGEST_CONTENT = 32 << 20;

type Stored = string | { base64: string } | null;

/** All that a link holds. */
export interface Shared {
  files: Files;
  /** What turns `files` into the old side of Changes. It is empty unless the sender chose otherwise. */
  toOldSide: Edits;
  scene: Scene;
}

/** The JSON of a link: the old side, and the edits that turn it into the files. */
interface Packed {
  loaded: [string, Stored][];
  edits: [string, Stored][];
  scene?: Scene;
}

/** What takes `edits` back once they are made to `files`. */
function reversed(edits: Edits, files: Files): Edits {
  return new Map([...edits.keys()].map((path) => [path, files.get(path) ?? null]));
}

export async function toFragment({ files, toOldSide, scene }: Shared): Promise<string> {
  const pairs = (all: Edits) => [...all].map(([path, content]): [string, Stored] => [path, toStored(content)]);
  const [loaded, edits] = [pairs(patched(files, toOldSide)), pairs(reversed(toOldSide, files))];
  const json = new Blob([JSON.stringify({ loaded, edits, scene } satisfies Packed)]);
  const packed = await new Response(json.stream().pipeThrough(new CompressionStream("gzip"))).arrayBuffer();
  const length = Math.ceil((packed.byteLength * 4) / 3);
  if (length > LONGEST_LINK || json.size > LARGEST_CONTENT) {
    const [size, most] = length > LONGEST_LINK ? [length, LONGEST_LINK] : [json.size, LARGEST_CONTENT];
    const kB = (bytes: number) => `${Math.ceil(bytes / 1000).toLocaleString("en")} kB`;
    throw new Error(
      `These files are too large for a link: they take ${kB(size)}, and a link holds ${kB(most)}. ` +
        "Open a smaller folder with only the files that matter.",
    );
  }
  return LINK + toBase64(new Uint8Array(packed));
}

export async function fromFragment(fragment: string): Promise<Shared> {
  try {
    const packed = new Blob([fromBase64(fragment.slice(LINK.length))]).stream();
    const json = new Response(packed.pipeThrough(new DecompressionStream("gzip")).pipeThrough(atMost(LARGEST_CONTENT)));
    const { loaded, edits, scene = {} } = (await json.json()) as Packed;
    const old: Files = new Map(loaded.map(([path, content]) => [checked(path), fromStored(content)]));
    const made: Edits = new Map(edits.map(([path, it]) => [checked(path), it === null ? null : fromStored(it)]));
    return { files: patched(old, made), toOldSide: reversed(made, old), scene: readScene(scene) };
  } catch (cause) {
    throw new Error("This link is damaged, most likely cut short when it was copied. Ask for it again.", { cause });
  }
}

function atMost(room: number): TransformStream<Uint8Array, Uint8Array> {
  return new TransformStream({
    transform(chunk, stream) {
      if ((room -= chunk.length) < 0) throw new Error("it unpacks to more than any link holds");
      stream.enqueue(chunk);
    },
  });
}

function checked(path: string): string {
  if (!isCleanPath(path)) throw new Error(`${path} is no path`);
  return path;
}

function toStored(content: FileContent | null): Stored {
  return content instanceof Uint8Array ? { base64: toBase64(content) } : content;
}

function fromStored(content: Stored): FileContent {
  if (content === null) throw new Error("a file has no content");
  return typeof content === "string" ? content : fromBase64(content.base64);
}

function toBase64(bytes: Uint8Array): string {
  const binary = Array.from(bytes, (byte) => String.fromCharCode(byte)).join("");
  return btoa(binary).replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
}

function fromBase64(text: string): Uint8Array<ArrayBuffer> {
  return Uint8Array.from(atob(text.replaceAll("-", "+").replaceAll("_", "/")), (letter) => letter.charCodeAt(0));
}
