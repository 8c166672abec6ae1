// Answers that follow the files.

import { type ReadonlySignal, signal } from "@preact/signals";
import { useEffect, useMemo } from "preact/hooks";

import { messageOf } from "../state";
import { generation } from "../workspace/files";
import { ask, revision } from "./client";

export interface Live<T> {
  /** The latest, which stays while the next is worked out. */
  answer?: T;
  error?: string;
  /** The revision that it is for. */
  revision?: number;
}

/** Asks again after each change, but one question at a time, so that typing never builds up a backlog. */
function follow<T>(question: () => Promise<T>): [ReadonlySignal<Live<T>>, start: () => () => void] {
  const live = signal<Live<T>>({});
  let [isAsking, isStopped] = [false, false];

  async function catchUp(): Promise<void> {
    if (isAsking || isStopped || revision.peek() === 0 || live.peek().revision === revision.peek()) return;
    const [asked, files] = [revision.peek(), generation.peek()];
    isAsking = true;
    const outcome = await question().then(
      (answer) => ({ answer }),
      (thrown: unknown) => ({ error: messageOf(thrown) }),
    );
    isAsking = false;
    if (files === generation.peek()) live.value = { ...outcome, revision: asked };
    return catchUp();
  }

  function start() {
    const stops = [generation.subscribe(() => (live.value = {})), revision.subscribe(() => void catchUp())];
    return () => {
      isStopped = true;
      for (const stop of stops) stop();
    };
  }

  return [live, start];
}

/** The answer to `question`, for as long as the component is shown. `inputs` are what the question depends on. */
export function useAnswer<T>(question: () => Promise<T>, inputs: unknown[] = []): Live<T> {
  const [live, start] = useMemo(() => follow(question), inputs);
  useEffect(start, [start]);
  return live.value;
}

const [checked, startChecking] = follow(() => ask("check", {}));
startChecking();

/** Every finding in the tree. */
export const findings = checked;
