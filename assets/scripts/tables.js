// The Tables view's grid: choosing a row, finding a link, and keeping each table's sorting and filters.
(() => {
  const app = window.causaldash;
  const BETWEEN_ENDS = /→|-*>| leads? /;
  const arrangements = new Map();
  let shownId = null;

  const litRows = document.head.appendChild(document.createElement("style"));
  app.parts.litRows = (rows) => {
    litRows.textContent = `${rows.map((row) => `.ag-row[row-id="${row}"]`).join()} { background: var(--accent-soft); }`;
  };

  // The state says which row is lit. A row that the grid held as selected could not be chosen again.
  app.callbacks.rowChosen = (grids) => {
    if (!grids[0]?.[0]) return;
    app.send(grids[0][0].change, "selection");
    window.dash_ag_grid.getApi(window.dash_clientside.callback_context.triggered_id).deselectAll();
  };

  function gridIn(props) {
    return props.id?.grid ? props : [props.children].flat().map((child) => child?.props && gridIn(child.props)).find(Boolean);
  }

  document.addEventListener("showing", ({ detail: { id, props } }) => {
    if (id !== "view") return;
    if (shownId && document.querySelector("#view .ag-root")) {
      const { sort, filter } = window.dash_ag_grid.getApi(shownId)?.getState() ?? {};
      arrangements.set(shownId.grid, { sort, filter });
    }
    const grid = gridIn(props);
    shownId = grid?.id;
    if (grid) grid.dashGridOptions.initialState = arrangements.get(grid.id.grid);
  });

  /** "Gamma → Delta", "gamma -> delta" or "Gamma > Delta" finds that link inside "Gamma → Alpha, Delta". */
  function matchesLink({ value, filterText, filterOption }) {
    const [cell, sought] = [value ?? "", filterText ?? ""].map((text) => text.replaceAll("\u200e", ""));
    const ends = sought.split(BETWEEN_ENDS).map((end) => end.trim());
    const hasLink = (clause) => {
      const sides = clause.split(BETWEEN_ENDS);
      return sides.some((side, place) => side.includes(ends[0]) && sides[place + 1]?.includes(ends[1]));
    };
    const found = ends.length === 2 ? cell.split(/; | or |, at times /).some(hasLink) : cell.includes(sought);
    return found === (filterOption === "contains");
  }
  window.dashAgGridFunctions = { ...window.dashAgGridFunctions, matchesLink };
})();
