// JSON in which integers of any size are exact. On its way through the built-in functions, a big one is a string that
// starts with half a surrogate pair, which no text of the engine can hold.

const MARK = "\ud800";
const ESCAPED_MARK = "\\ud800";
const MARKED = /"\\ud800(-?\d+)"/g;
/** 2^53 has 16 digits. */
const MAY_HOLD_BIG = /(?:^|[\s:,[])-?\d{16}/;

/** `JSON.parse`, except that an integer which a `number` would round becomes a `bigint`. */
export function parseJson(text: string): unknown {
  const marked = MAY_HOLD_BIG.test(text) ? markBigIntegers(text) : text;
  if (marked.length === text.length) return JSON.parse(text);
  return JSON.parse(marked, (_, value: unknown) =>
    typeof value === "string" && value.startsWith(MARK) ? BigInt(value.slice(1)) : value,
  );
}

function markBigIntegers(text: string): string {
  let inString = false;
  // One pattern for a whole string would overflow on a long one.
  return text.replace(/\\.|"|-?\d[\d.eE+-]{15,}/g, (token, at: number) => {
    if (token === '"') inString = !inString;
    const isInteger = !inString && /^-?[1-9]\d*$/.test(token) && !/[.eE+]/.test(text.charAt(at - 1));
    return isInteger && !Number.isSafeInteger(Number(token)) ? `"${ESCAPED_MARK}${token}"` : token;
  });
}

/** `JSON.stringify`, except that it writes a `bigint`, a `Map` and a `Set`, and refuses `NaN` and the infinities. */
export function stringifyJson(value: unknown, indent?: number): string {
  const text = JSON.stringify(value, writable, indent) as string | undefined;
  if (text === undefined) throw new TypeError(`JSON has no ${typeof value}`);
  return text.replace(MARKED, "$1");
}

function writable(_: string, value: unknown): unknown {
  if (typeof value === "number" && !Number.isFinite(value)) throw new TypeError(`JSON has no ${value}`);
  if (typeof value === "bigint") return `${MARK}${value}`;
  if (value instanceof Map) return Object.fromEntries(value);
  if (value instanceof Set) return [...(value as Set<unknown>)];
  return value;
}
