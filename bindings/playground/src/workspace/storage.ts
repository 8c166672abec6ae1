// Values that outlive the page. IndexedDB holds maps and bytes as they are, and has room for a large tree.

const STORE = "values";
let database: Promise<IDBDatabase> | undefined;

function settled<T>(request: IDBRequest<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error ?? new Error("storage failed"));
  });
}

async function values(mode: IDBTransactionMode): Promise<IDBObjectStore> {
  if (!database) {
    const request = indexedDB.open("gruntle-playground");
    request.onupgradeneeded = () => request.result.createObjectStore(STORE);
    database = settled(request);
  }
  return (await database).transaction(STORE, mode).objectStore(STORE);
}

/** `undefined` removes the value. */
export async function store(key: string, value: unknown): Promise<void> {
  const all = await values("readwrite");
  if (value === undefined) all.delete(key);
  else all.put(value, key);
  // The page may be about to go.
  all.transaction.commit();
  await new Promise((resolve, reject) => {
    all.transaction.oncomplete = resolve;
    all.transaction.onabort = () => reject(new Error("storage failed"));
  });
}

/** A browser that refuses storage has nothing stored. */
export async function stored<T>(key: string): Promise<T | undefined> {
  try {
    return (await settled((await values("readonly")).get(key))) as T | undefined;
  } catch {
    return undefined;
  }
}
