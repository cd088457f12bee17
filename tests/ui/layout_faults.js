// The texts on a page that overlap another, or that an edge cuts.
() => {
  const SLACK = 2;
  const pageBox = { left: 0, right: innerWidth, top: -Infinity, bottom: Infinity };
  const shared = (a, b) => ({
    left: Math.max(a.left, b.left), right: Math.min(a.right, b.right),
    top: Math.max(a.top, b.top), bottom: Math.min(a.bottom, b.bottom),
  });
  const solid = (box) => box.right - box.left > SLACK && box.bottom - box.top > SLACK;
  const lost = (box, kept, ...sides) => sides.some((side) => Math.abs(box[side] - kept[side]) > SLACK);

  /** The boxes of a text's lines, less the empty band above and below the letters. */
  function lines(text) {
    const range = new Range();
    range.selectNodeContents(text);
    return [...range.getClientRects()].filter(solid).map(({ left, right, top, bottom, width, height }) => {
      const band = Math.min(width, height) * 0.15;
      const turned = text.parentElement.getScreenCTM?.().b;
      return turned
        ? { left: left + band, right: right - band, top, bottom }
        : { left, right, top: top + band, bottom: bottom - band };
    });
  }

  /** What shows of a line, and whether the rest is out of the visitor's reach. */
  function visible(box, inside) {
    let [cut, movesAcross, movesDown] = [false, false, false];
    for (let frame = inside; frame && !frame.matches(".stMain, .stAppHeader"); frame = frame.parentElement) {
      const { overflowX, overflowY, textOverflow, cursor, display } = getComputedStyle(frame);
      if (overflowX === "visible" || (display === "inline" && !frame.matches("svg"))) continue;
      const edges = frame.getBoundingClientRect();
      // A box of one pixel holds words for screen readers.
      if (!solid(edges)) return {};
      const kept = shared(box, edges);
      movesAcross ||= cursor === "grab" || overflowX === "auto" || textOverflow === "ellipsis";
      movesDown ||= cursor === "grab" || overflowY === "auto";
      cut ||= (!movesAcross && lost(box, kept, "left", "right")) || (!movesDown && lost(box, kept, "top", "bottom"));
      if (!solid((box = kept))) return { cut };
    }
    return { box, cut: cut || lost(box, shared(box, pageBox), "left", "right") };
  }

  /** Boxes of slanted texts overlap where their letters do not, so compare those along the slant. */
  function touch(a, b) {
    if (!solid(shared(a.box, b.box))) return false;
    const [one, other] = [a, b].map(({ element }) => element.closest("text"));
    if (!one || !other || !one.getScreenCTM().b) return true;
    const own = ({ x, y, width, height }, matrix) => {
      const [from, to] = [new DOMPoint(x, y + height * 0.15), new DOMPoint(x + width, y + height * 0.85)].map((point) => point.matrixTransform(matrix));
      return { left: Math.min(from.x, to.x), right: Math.max(from.x, to.x), top: Math.min(from.y, to.y), bottom: Math.max(from.y, to.y) };
    };
    const between = DOMMatrix.fromMatrix(one.getScreenCTM().inverse().multiply(other.getScreenCTM()));
    return solid(shared(own(one.getBBox(), new DOMMatrix()), own(other.getBBox(), between)));
  }

  function brokenWord(text) {
    const range = new Range();
    return [...text.data.matchAll(/\p{L}{2,}/gu)].find(({ 0: word, index }) => {
      range.setStart(text, index);
      range.setEnd(text, index + word.length);
      return new Set([...range.getClientRects()].filter(solid).map(({ top }) => top)).size > 1;
    });
  }

  const [faults, seen] = [[], []];
  for (const part of document.querySelectorAll(".stAppHeader, .stMain")) {
    const walker = document.createTreeWalker(part, NodeFilter.SHOW_TEXT);
    while (walker.nextNode()) {
      const text = walker.currentNode;
      const [words, element] = [text.data.trim(), text.parentElement];
      if (!words || !element.checkVisibility({ opacityProperty: true, visibilityProperty: true })) continue;
      const shown = lines(text).map((line) => visible(line, element));
      const boxes = shown.map(({ box }) => box).filter(Boolean);
      if (shown.some(({ cut }) => cut)) faults.push(`"${words}" is cut off`);
      const broken = boxes.length > 1 && brokenWord(text);
      if (broken) faults.push(`"${broken[0]}" breaks in the middle`);
      for (const box of boxes) {
        const under = seen.find((other) => other.text !== text && touch(other, { box, element }));
        if (under) faults.push(`"${words}" overlaps "${under.words}"`);
        seen.push({ text, words, element, box });
      }
    }
  }
  for (const field of document.querySelectorAll(".stMain input:is([type=number], [type=text], :not([type]))")) {
    const cut = field.scrollWidth > field.clientWidth + SLACK && getComputedStyle(field).textOverflow !== "ellipsis";
    if (cut) faults.push(`"${field.value}" is cut off`);
  }
  return faults;
}
