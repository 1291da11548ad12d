"""Text on the page that is cut off, or printed over other text."""

from playwright.sync_api import Page

_FAULTS = """(selector) => {
  const lines = [], faults = new Set();
  const walker = document.createTreeWalker(document.querySelector(selector), NodeFilter.SHOW_TEXT);
  for (let node; (node = walker.nextNode()); ) {
    const [text, parent] = [node.data.trim(), node.parentElement];
    if (!text || !parent.checkVisibility({ opacityProperty: true, visibilityProperty: true })) continue;
    const range = document.createRange();
    range.selectNode(node);
    for (const rect of range.getClientRects()) {
      // A line's box is taller than its letters.
      const [dx, dy] = [1.5, 0.22 * rect.height];
      const box = { left: rect.left + dx, right: rect.right - dx, top: rect.top + dy, bottom: rect.bottom - dy };
      let scrolls = false;
      for (let frame = parent; frame; frame = frame.parentElement) {
        const [style, edge] = [getComputedStyle(frame), frame.getBoundingClientRect()];
        const isPage = frame === document.documentElement;
        const cutsX = (isPage || style.overflowX === "hidden") && style.textOverflow !== "ellipsis";
        const outX = box.left < edge.left || box.right > edge.right;
        const outY = box.top < edge.top || box.bottom > edge.bottom;
        if (!scrolls && ((cutsX && outX) || (style.overflowY === "hidden" && outY))) faults.add(`cut: ${text}`);
        if (style.overflow === "visible") continue;
        scrolls ||= (style.overflowX === "auto" && outX) || (style.overflowY === "auto" && outY);
        [box.left, box.right] = [Math.max(box.left, edge.left), Math.min(box.right, edge.right)];
        [box.top, box.bottom] = [Math.max(box.top, edge.top), Math.min(box.bottom, edge.bottom)];
      }
      if (box.left < box.right && box.top < box.bottom) lines.push({ ...box, text, node });
    }
  }
  for (const [place, a] of lines.entries()) {
    for (const b of lines.slice(0, place)) {
      const meet = a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
      if (meet && a.node !== b.node) faults.add(`overprinted: ${b.text} and ${a.text}`);
    }
  }
  return [...faults];
}"""  # noqa: E501


def illegible(page: Page, selector: str = ".app") -> list[str]:
    """Inside ``selector``. What a scroll bar reaches, or an ellipsis owns up to, is not cut."""
    return page.evaluate(_FAULTS, selector)
