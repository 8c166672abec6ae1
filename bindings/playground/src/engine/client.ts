// The page's side of the worker.

import { signal } from "@preact/signals";
import type { OperationTypes } from "gruntle";

import { complain } from "../state";
import type { Question, Reply, Service } from "./worker";

/** Counts the changes that the worker has been told of. */
export const revision = signal(0);

const worker = new Worker(new URL("./worker.ts", import.meta.url), { type: "module" });
const waiting = new Map<number, (reply: Reply) => void>();
let questions = 0;

worker.onmessage = ({ data }: MessageEvent<Reply>) => {
  waiting.get(data.id)?.(data);
  waiting.delete(data.id);
};
worker.onerror = () => complain("The engine could not be started. Reload the page to try again.");

export function send<Method extends keyof Service>(
  method: Method,
  ...args: Parameters<Service[Method]>
): Promise<Awaited<ReturnType<Service[Method]>>> {
  const id = questions++;
  worker.postMessage({ id, method, args } satisfies Question);
  return new Promise((resolve, reject) => {
    waiting.set(id, ({ answer, error }) => (error === undefined ? resolve(answer as never) : reject(new Error(error))));
  });
}

/** Changes the engine's files. */
export function tell<Method extends "open" | "write">(method: Method, ...args: Parameters<Service[Method]>): void {
  send(method, ...args).catch(complain);
  revision.value++;
}

export function ask<Name extends keyof OperationTypes>(
  operation: Name,
  request: OperationTypes[Name]["request"],
): Promise<OperationTypes[Name]["answer"]> {
  return send("call", { ...request, operation }) as Promise<OperationTypes[Name]["answer"]>;
}
