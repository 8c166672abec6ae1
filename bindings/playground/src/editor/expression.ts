// Finds where an expression ends. The editor's grammar cannot: it ends `a = f(b)` in an object after `f`.

const CLOSERS: Partial<Record<string, string>> = { "(": ")", "[": "]", "{": "}", "${": "}", "%{": "}", '"': '"' };
const IN_STRING = /\\.|\$\$\{|%%\{|[$%]\{|[^]/y;
const IN_CODE = /<<-?([\w-]+)\r?\n(?:.*\r?\n)*?[ \t]*\1(?=\r?\n|$)|\/\*[^]*?\*\/|(?:#|\/\/).*|[^]/y;
const IS_COMMENT = /^(#|\/\/|\/\*)/;

/** The offset after the last token of the expression that starts at `from`. There is none if it is left open. */
export function endOfExpression(text: string, from: number): number | undefined {
  const open: string[] = [];
  let end = from;
  for (let at = from; at < text.length;) {
    const pattern = open.at(-1) === '"' ? IN_STRING : IN_CODE;
    pattern.lastIndex = at;
    const [token = ""] = pattern.exec(text) ?? [];
    at += token.length;
    if (open.length === 0 && /^[\n,)\]}]$/.test(token)) break;
    const closer = pattern === IN_CODE || token.length === 2 ? CLOSERS[token] : undefined;
    if (token === open.at(-1)) open.pop();
    else if (closer) open.push(closer);
    if (token.trim() && !IS_COMMENT.test(token)) end = at;
  }
  return open.length === 0 && end > from ? end : undefined;
}
