// Light or dark: the system's, until the user chooses. base.css reads the attribute.

const KEY = "gruntle-playground theme";
const { dataset } = document.documentElement;

export function restoreTheme(): void {
  try {
    dataset.theme = localStorage.getItem(KEY) ?? "";
  } catch {
    // A browser that refuses storage starts with the system's theme.
  }
}

export function switchTheme(): void {
  const isDark = dataset.theme ? dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  dataset.theme = isDark ? "light" : "dark";
  try {
    localStorage.setItem(KEY, dataset.theme);
  } catch {
    // The choice then lasts until the page is left.
  }
}
