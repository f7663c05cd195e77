export const number = (count) => count.toLocaleString("en");

export const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;

export const capitalised = (text) => text.charAt(0).toUpperCase() + text.slice(1);

export const dimensions = ({ width, height }) => `${width} × ${height}`;

export function bytes(count) {
  const power = Math.min(4, Math.floor(Math.log10(Math.max(count, 1)) / 3));
  return `${Number((count / 1000 ** power).toPrecision(3))} ${["B", "kB", "MB", "GB", "TB"][power]}`;
}

export const moment = (iso) => new Date(iso).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });

export function duration(seconds) {
  if (seconds < 100) return `${Math.round(seconds)} s`;
  return seconds < 6000 ? `${Math.round(seconds / 60)} min` : `${(seconds / 3600).toFixed(1)} h`;
}

const HUES = [255, 150, 20, 305, 80, 200, 345, 120, 280, 50, 175, 230];

/** The colour that stands for the sense at this place, everywhere; grey for none. */
export function senseColour(place) {
  if (place == null) return "oklch(0.65 0.01 260)";
  return `oklch(${[0.66, 0.78, 0.54][Math.floor(place / HUES.length) % 3]} 0.16 ${HUES[place % HUES.length]})`;
}
