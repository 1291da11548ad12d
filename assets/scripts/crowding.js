// Labels are placed on the server, for a laptop's screen. On a narrower one, the later of two that meet gives way.
(() => {
  const narrow = matchMedia("(max-width: 1279px)");
  const meet = (a, b) => a.left < b.right && b.left < a.right && a.top + 5 < b.bottom && b.top + 5 < a.bottom;
  let due = null;

  function thin() {
    due = null;
    for (const plot of document.querySelectorAll(".js-plotly-plot")) {
      const kept = [];
      for (const label of plot.querySelectorAll(".annotation-text-g")) {
        const box = label.querySelector("text").getBoundingClientRect();
        const crowded = kept.some((other) => meet(box, other));
        label.style.visibility = crowded ? "hidden" : "";
        if (!crowded) kept.push(box);
      }
    }
  }

  window.causaldash.starters.push(() => {
    const changed = () => narrow.matches && (due ??= requestAnimationFrame(thin));
    new MutationObserver(changed).observe(document.querySelector("main"), { childList: true, subtree: true });
  });
})();
