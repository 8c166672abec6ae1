// Wording and matching that every part of the page shares.

export function counted(count: number, noun: string): string {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

/** The first few of `names`, and how many others there are. */
export function listed(names: string[]): string {
  const MOST = 5;
  return names.slice(0, MOST).join(", ") + (names.length > MOST ? ` and ${names.length - MOST} more` : "");
}

/** Whether `text` passes what was typed into a filter. */
export function passes(text: string, filter: string): boolean {
  return text.toLowerCase().includes(filter.trim().toLowerCase());
}
