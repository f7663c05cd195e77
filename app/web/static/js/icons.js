import { svg } from "./dom.js";

const PATHS = {
  audit: "M12 3l7.5 3v5.5c0 4.5-3 8-7.5 9.5-4.5-1.5-7.5-5-7.5-9.5V6zM8.5 12l2.5 2.5 4.5-5",
  ban: "M12 3a9 9 0 1 0 0 18 9 9 0 0 0 0-18zM5.7 5.7l12.6 12.6",
  check: "M5 12.5l4.5 4.5L19 7.5",
  copy: "M9 9h11v11H9zM5 15H4V4h11v1",
  cross: "M6.5 6.5l11 11M17.5 6.5l-11 11",
  down: "M7 10l5 5 5-5",
  download: "M12 4v11M7.5 11l4.5 4.5 4.5-4.5M5 20h14",
  fit: "M4 9V4h5M15 4h5v5M20 15v5h-5M9 20H4v-5",
  grid: "M4 5h9v6H4zM16 5h4v6h-4zM4 14h4v6H4zM11 14h9v6h-9z",
  help: "M12 3a9 9 0 1 0 0 18 9 9 0 0 0 0-18zM9.5 9.5a2.5 2.5 0 1 1 3.6 2.3c-.7.4-1.1.9-1.1 1.7M12 16.8v.1",
  left: "M14.5 6l-6 6 6 6",
  looks: "M4 4h7v7H4zM17 4l4 7h-8zM7.5 14a3.5 3.5 0 1 0 0 7 3.5 3.5 0 0 0 0-7zM17 13.5l4 4-4 4-4-4z",
  map: "M9 4L3 6.5V20l6-2.5 6 2.5 6-2.5V4l-6 2.5zM9 4v13.5M15 6.5V20",
  merge: "M6 4v3c0 5 6 4 6 9v4M18 4v3c0 5-6 4-6 9",
  minus: "M5 12h14",
  more: "M5.5 11.5v1M12 11.5v1M18.5 11.5v1",
  pencil: "M4 20l1-4.5L16.5 4 20 7.5 8.5 19zM14 6.5l3.5 3.5",
  picture:
    "M6 4h12a2 2 0 0 1 2 2v12a2 2 0 0 1-2 2H6a2 2 0 0 1-2-2V6a2 2 0 0 1 2-2zM4 16l5-5 8 9M14 16l2.5-2.5L20 17M15.5 8.5v.1",
  plus: "M12 5v14M5 12h14",
  refresh: "M20 5v5h-5M19.5 10A8 8 0 1 0 19 15.5",
  right: "M9.5 6l6 6-6 6",
  search: "M10.5 4a6.5 6.5 0 1 0 0 13 6.5 6.5 0 0 0 0-13zM15.5 15.5L20 20",
  sets: "M6 4h12v16l-6-4-6 4z",
  spark: "M12 3c.8 5.5 3.5 8.2 9 9-5.5.8-8.2 3.5-9 9-.8-5.5-3.5-8.2-9-9 5.5-.8 8.2-3.5 9-9z",
  status: "M3 12h4l3-7 4 14 3-7h4",
  stop: "M7 7h10v10H7z",
  split: "M12 20v-4c0-5-6-4-6-9V4M12 16c0-5 6-4 6-9V4",
  tag: "M4 4h8l8 8-8 8-8-8zM8.5 8.5v.1",
  timeline: "M12 3a9 9 0 1 0 0 18 9 9 0 0 0 0-18zM12 7v5l3.5 2",
  trash: "M5 7h14M10 4h4M7 7l1 13h8l1-13",
  undo: "M8 5L4 9l4 4M4 9h10a5.5 5.5 0 0 1 0 11h-4",
  warning: "M12 4l9 16H3zM12 10v4M12 17v.1",
};

export function icon(name) {
  return svg("svg.icon", { viewBox: "0 0 24 24", "aria-hidden": "true" }, svg("path", { d: PATHS[name] }));
}
