// The Spillover view's network of series, which follows its date slider without asking the server.
(() => {
  const app = window.causaldash;
  const [SMALLEST_DOT, LARGEST_DOT] = [9, 30];
  const playback = app.playback({ prefix: "spillover-", seconds: 40, onFrame: show });
  let graph;
  let history;
  let shownFrame;

  const lastFrame = () => history.dates.length - 1;

  const stylesheet = () => [
    {
      selector: "node",
      style: {
        label: "data(label)", color: app.colour("--ink"), "font-family": app.colour("--font"), "font-size": "data(font)",
        "text-halign": "data(side)", "text-valign": "center", "text-margin-x": (dot) => (dot.data("side") === "left" ? -4 : 4),
        "overlay-opacity": 0,
      },
    },
    { selector: "node[size]", style: { width: "data(size)", height: "data(size)", "background-color": "data(colour)" } },
    { selector: "node[?heading]", style: { width: 1, height: 1, "background-opacity": 0, color: app.colour("--accent"), "font-weight": 700 } },
    {
      selector: "edge",
      style: {
        width: "mapData(strength, 0, 1, 0.8, 4)", opacity: "mapData(strength, 0, 1, 0.45, 1)", "overlay-opacity": 0,
        "line-color": app.colour("--edge"), "target-arrow-color": app.colour("--edge"),
        "curve-style": "straight", "target-arrow-shape": "triangle",
      },
    },
  ];

  // Labels keep one size on the screen, and take room of their own, so the fit is found in a few rounds.
  function fit() {
    if (!graph.resize().width()) return;
    graph.nodes("[!heading]").data("size", LARGEST_DOT);
    for (let round = 0; round < 3; round++) {
      graph.nodes().data("font", Math.min(11 / graph.zoom(), LARGEST_DOT - 4));
      graph.fit(graph.nodes(), 2);
    }
    draw(shownFrame);
  }

  function create() {
    // A second Cytoscape component would take over `window.cy`, by which the first is found.
    graph = new window.cy.constructor({
      container: app.byId("spillover-graph"), style: stylesheet(), maxZoom: 1.3,
      userZoomingEnabled: false, userPanningEnabled: false, boxSelectionEnabled: false, autounselectify: true,
    });
    app.spilloverGraph = graph;
    graph.on("mouseover", "node[size]", ({ target }) => describe(target.data("place"))).on("mouseout", "node", () => describe());
    graph.container().addEventListener("pointerenter", () => graph.resize(), true);
    new ResizeObserver(fit).observe(graph.container());
    document.addEventListener("themechange", () => graph.style(stylesheet()));
  }

  function describe(place) {
    const net = history.net[shownFrame][place];
    const said = place === undefined
      ? `total ${history.totals[shownFrame].toFixed(1)}%`
      : `${history.nodes[place].name} ${net === null ? "is left out" : `has a net of ${net > 0 ? "+" : ""}${net.toFixed(1)}`}`;
    app.byId("spillover-caption").textContent = `In the window to ${app.spellDate(history.dates[shownFrame])}: ${said}`;
  }

  function draw(frame) {
    const { net, sizes, sources, targets, strengths, colours } = history;
    graph.batch(() => {
      net[frame].forEach((value, place) => {
        const colour = value === null ? app.colour("--edge") : value >= 0 ? colours.sends : colours.receives;
        graph.getElementById(String(place)).data({ colour, size: SMALLEST_DOT + (LARGEST_DOT - SMALLEST_DOT) * sizes[frame][place] });
      });
      graph.edges().remove();
      const arrows = strengths[frame].map((strength, place) => ({ source: String(sources[frame][place]), target: String(targets[frame][place]), strength }));
      graph.add(arrows.filter((arrow) => arrow.strength > 0).map((data) => ({ data })));
    });
  }

  function show(frame) {
    if (document.body.dataset.tab !== "spillover") playback.stop();
    if (frame === shownFrame) return;
    const date = history.dates[(playback.slider.value = shownFrame = frame)];
    playback.slider.ariaValueText = app.byId("spillover-date").textContent = app.spellDate(date);
    app.placeCursor(app.byId("spillover-cursor"), "spillover-total", frame === lastFrame() ? null : date);
    describe();
    draw(frame);
  }

  function frameNear(distance) {
    const distances = history.dates.map(distance);
    return distances.indexOf(Math.min(...distances));
  }

  /** Null at the end, where the slider rests by itself. */
  app.spilloverDate = () => (history && shownFrame < lastFrame() ? history.dates[shownFrame] : null);

  app.fixedPlot("spillover-total");
  app.parts["spillover-graph"] = (next) => {
    // A date that the user chose stays while they tune.
    const chosen = history ? app.spilloverDate() : app.view.spillover_date;
    const moved = JSON.stringify(next.nodes) !== JSON.stringify(history?.nodes);
    if (!graph) create();
    [history, shownFrame] = [next, null];
    app.byId("spillover-note").textContent = history.note;
    if (moved) {
      graph.elements().remove();
      graph.add(history.nodes.map(({ position, ...data }, place) => ({ data: { ...data, id: String(place), place, font: 11 }, position: { ...position } })));
    }
    playback.slider.max = lastFrame();
    show(isNaN(new Date(chosen ?? NaN)) ? lastFrame() : frameNear((date) => Math.abs(new Date(date) - new Date(chosen))));
    if (moved) fit();
  };

  function pointAt({ buttons, clientX, currentTarget }) {
    const scale = app.timeAxisOf("spillover-total");
    if (buttons !== 1 || !scale || !history) return;
    const pixel = clientX - currentTarget.getBoundingClientRect().left - scale._offset;
    playback.stop();
    show(frameNear((date) => Math.abs(scale.d2p(date) - pixel)));
  }

  app.starters.push(() => {
    for (const name of ["pointerdown", "pointermove"]) app.byId("spillover-time").addEventListener(name, pointAt, true);
  });
})();
