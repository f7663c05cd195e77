// Runs in each page before its own scripts. It scrolls the page, and writes it out as it is drawn.
(() => {
  const LEAST_BACKGROUND = 100; // pixels a side; a smaller one is an icon
  const LEAST_PANE = 200;
  const UNDRAWN = "script:not([type='application/ld+json']), noscript, style, template, link[rel~=stylesheet]";

  const inert = document.implementation.createHTMLDocument(""); // its elements load nothing
  const blobs = new Map();
  const cards = new Map(); // each image element's surroundings, as last seen
  const gone = [];
  const seen = new Set();

  const createObjectURL = URL.createObjectURL.bind(URL);
  URL.createObjectURL = (blob) => {
    const address = createObjectURL(blob);
    blobs.set(address, blob);
    return address;
  };

  function* elements(root) {
    for (const element of root.querySelectorAll("*")) {
      yield element;
      if (element.shadowRoot) yield* elements(element.shadowRoot);
    }
  }

  function drawnChildren(node) {
    const slotted = node instanceof HTMLSlotElement ? node.assignedNodes({ flatten: true }) : [];
    return slotted.length ? slotted : (node.shadowRoot ?? node).childNodes;
  }

  function background(element) {
    const drawn = [null, "::before"]
      .map((part) => getComputedStyle(element, part))
      .find((style) => style.backgroundImage.includes("url("));
    const isTiled = drawn?.backgroundRepeat.match(/repeat-[xy]/);
    return drawn && !isTiled ? drawn.backgroundImage : null;
  }

  function copy(node) {
    if (node.nodeType === Node.TEXT_NODE) return inert.importNode(node);
    if (node.nodeType !== Node.ELEMENT_NODE || node.matches(UNDRAWN)) return "";
    const twin = inert.importNode(node);
    const isLarge = Math.min(node.offsetWidth, node.offsetHeight) >= LEAST_BACKGROUND;
    const drawn = isLarge && background(node);
    if (drawn) twin.setAttribute("style", `background-image: ${drawn}`);
    for (const child of drawnChildren(node)) twin.append(copy(child));
    return twin;
  }

  function cardOf(image) {
    let card = image;
    for (let box = card.parentElement; box && box !== document.body; box = box.parentElement) {
      if (box.getElementsByTagName("img").length > 1) break;
      card = box;
    }
    return card;
  }

  // Long galleries keep only what is in view: they drop the other elements, or fill them anew.
  function remember(image) {
    const last = cards.get(image);
    if (last?.source === image.src) return;
    const card = cardOf(image);
    const now = { source: image.src, words: card.textContent + image.alt, twin: copy(card) };
    if (last && last.words !== now.words) gone.push(last);
    cards.set(image, now);
    seen.add(image.src);
  }

  const frame = () => new Promise(requestAnimationFrame);

  function scrolls(element) {
    const overflows = element.scrollHeight > element.clientHeight || element.scrollWidth > element.clientWidth;
    return (
      element.clientHeight >= LEAST_PANE && overflows && getComputedStyle(element).overflow.match(/auto|scroll/)
    );
  }

  async function scroll(again) {
    const all = [...elements(document)];
    for (const element of all) if (element instanceof HTMLImageElement) remember(element);
    const panes = new Set([document.scrollingElement, ...all.filter(scrolls)]);
    let moved = false;
    for (const pane of panes) {
      const [left, top] = [pane.scrollLeft, pane.scrollTop];
      const screen = Math.min(pane.clientHeight, innerHeight) * 0.9;
      pane.scrollBy({ left: pane.clientWidth * 0.9, top: screen, behavior: "instant" });
      moved ||= pane.scrollLeft !== left || pane.scrollTop !== top;
    }
    if (again && !moved) {
      // What waits for its end to come into view needs to see it leave first.
      const pane = document.scrollingElement;
      const top = pane.scrollTop;
      for (const place of [0, top]) {
        pane.scrollTo({ top: place, behavior: "instant" });
        await frame();
        await frame();
      }
      document.dispatchEvent(new Event("scroll", { bubbles: true }));
    }
    await frame();
    await frame();
    return { moved, pictures: seen.size };
  }

  function dataAddress(blob) {
    return new Promise((resolve) => {
      const reader = new FileReader();
      reader.onloadend = () => resolve(reader.result ?? "");
      reader.readAsDataURL(blob);
    });
  }

  // `fetched` names the pictures that scripts downloaded, by their sizes.
  async function markup(fetched) {
    const root = copy(document.documentElement);
    const shown = new Set([...elements(document)].map((element) => element.src));
    const dropped = [...cards].filter(([image]) => !image.isConnected).map(([, card]) => card);
    for (const { source, twin } of [...gone, ...dropped]) {
      if (shown.has(source)) continue;
      shown.add(source);
      root.querySelector("body")?.appendChild(inert.createElement("section")).append(twin);
    }
    for (const image of root.querySelectorAll("img[src^='blob:']")) {
      const blob = blobs.get(image.getAttribute("src"));
      if (blob instanceof Blob) image.setAttribute("src", fetched[blob.size] ?? (await dataAddress(blob)));
    }
    return root.outerHTML;
  }

  Object.defineProperty(globalThis, "picsenseReader", { value: { scroll, markup } });
})();
