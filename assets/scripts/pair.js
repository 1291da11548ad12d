// Dragging along the strip of prices on the pair's page chooses the dates of the response.
(() => {
  const app = window.causaldash;

  function choose(layout) {
    const ends = [layout["xaxis.range[0]"], layout["xaxis.range[1]"]];
    if (!ends.includes(undefined)) app.send({ view: { pair_dates: ends.map(String) } });
  }

  // Plotly's events do not bubble, and the plot comes and goes with the page.
  document.addEventListener("pointerdown", ({ target }) => {
    const plot = target.closest(".drags-dates .js-plotly-plot");
    plot?.removeListener("plotly_relayout", choose);
    plot?.on("plotly_relayout", choose);
  }, true);
})();
