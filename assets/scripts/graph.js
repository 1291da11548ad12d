// The Cytoscape graph: draw it, paint it, light a selection, and follow the player.
(() => {
  const app = window.causaldash;
  const SHAPES = { circle: "ellipse", square: "round-rectangle", diamond: "diamond" };
  let cy;
  let drawn = { elements: [], dots: [], tips: [], folded: {} };
  let moved = false;
  const ruler = document.createElement("canvas").getContext("2d");

  const stylesheet = (ink, paper, accent) => [
    {
      selector: "node",
      style: {
        width: "data(size)", height: "data(size)", "border-width": 1.2, "border-color": paper, "overlay-opacity": 0,
        "z-index": 1,
      },
    },
    { selector: "node[colour]", style: { "background-color": "data(colour)", "background-opacity": "data(fill)", shape: "data(shape)" } },
    {
      selector: "node[?label][!crowded]",
      style: {
        label: "data(label)", color: ink, "font-family": app.colour("--font"), "font-size": "data(font)", "font-weight": 600,
        "text-wrap": "wrap", "text-valign": "bottom", "text-margin-y": 1, "text-margin-x": "data(shift)", "text-background-color": paper, "text-background-opacity": 0.88,
        "text-background-shape": "round-rectangle", "text-background-padding": 1.5, "z-index": 5,
      },
    },
    {
      selector: "node[?picture]",
      style: {
        "background-image": "data(picture)", "background-fit": "contain", "background-color": "#fff",
        "border-color": "data(colour)", "border-width": 2, width: "data(pictureSize)", height: "data(pictureSize)",
      },
    },
    {
      selector: "edge",
      style: {
        width: "mapData(strength, 0, 1, 0.8, 4.5)", opacity: "mapData(strength, 0, 1, 0.22, 0.95)", "overlay-opacity": 0,
        "line-color": app.colour("--edge"), "target-arrow-color": app.colour("--edge"), "curve-style": "haystack", "haystack-radius": 0,
      },
    },
    { selector: "edge[?colour]", style: { "line-color": "data(colour)", "target-arrow-color": "data(colour)" } },
    {
      selector: "edge[strength > 0], edge.lit.few, edge.trail",
      style: { "curve-style": "bezier", "control-point-step-size": 14, "target-arrow-shape": "triangle", "arrow-scale": 0.75 },
    },
    { selector: "node.dim", style: { opacity: 0.16 } },
    { selector: "edge.dim", style: { opacity: 0.05 } },
    { selector: "edge.lit.few", style: { opacity: 0.9, width: "mapData(strength, 0, 1, 1.6, 5)" } },
    { selector: "node.trail", style: { opacity: 1, "border-color": accent, "border-width": 3 } },
    { selector: "edge.trail", style: { opacity: 1, width: 3.5, "line-color": accent, "target-arrow-color": accent, "z-index": 9 } },
    {
      selector: "node.current",
      style: {
        opacity: 1, "border-color": ink, "border-width": 3, "z-index": 9,
        "underlay-color": accent, "underlay-opacity": 0.3, "underlay-padding": 9, "underlay-shape": "ellipse",
      },
    },
  ];

  const restyle = () => cy.style(stylesheet(app.colour("--ink"), app.colour("--paper"), app.colour("--accent")));
  const dotOf = (node) => cy.getElementById(node in drawn.folded ? `cluster-${drawn.folded[node]}` : String(node));

  // From the positions, since measuring the elements would lay out every label and arrow first.
  function fit() {
    moved = false;
    if (!drawn.dots.length || !cy.width()) return;
    const [x, y] = ["x", "y"].map((axis) => {
      const ends = drawn.dots.flatMap(({ data, position }) => [position[axis] - data.size / 2, position[axis] + data.size / 2]);
      return { span: Math.max(...ends) - Math.min(...ends), middle: (Math.max(...ends) + Math.min(...ends)) / 2 };
    });
    const zoom = Math.min((cy.width() - 70) / x.span, (cy.height() - 40) / y.span, 1.6);
    cy.viewport({ zoom, pan: { x: cy.width() / 2 - zoom * x.middle, y: cy.height() / 2 - 12 - zoom * y.middle } });
    sizeLabels();
  }

  // Labels keep one size on the screen, whatever the zoom. One that would cover a larger dot or its label goes.
  function sizeLabels() {
    const font = (document.body.dataset.presenting === "true" ? 13 : 11) / cy.zoom();
    ruler.font = `600 100px ${app.colour("--font")}`;
    const [kept, view] = [[], cy.extent()];
    const largestFirst = cy.nodes("[?label]").sort((one, other) => other.data("size") - one.data("size"));
    cy.batch(() =>
      largestFirst.forEach((dot) => {
        const [lines, { x, y }] = [dot.data("label").split("\n"), dot.position()];
        const half = (Math.max(...lines.map((line) => ruler.measureText(line).width)) / 200 + 0.3) * font;
        const top = y + dot.data("size") / 2;
        // One that would be cut by the edge of the picture moves in.
        const shift = x < view.x1 || x > view.x2 ? 0 : Math.max(view.x1 - x + half, 0) + Math.min(view.x2 - x - half, 0);
        const box = { left: x + shift - half, right: x + shift + half, top, bottom: top + (lines.length + 0.3) * font };
        const crowded = kept.some((other) => box.left < other.right && other.left < box.right && box.top < other.bottom && other.top < box.bottom);
        const radius = dot.data("size") * 0.4;
        kept.push({ left: x - radius, right: x + radius, top: y - radius, bottom: y + radius }, ...(crowded ? [] : [box]));
        dot.data({ font, crowded, shift });
      }),
    );
  }

  Object.assign(app.parts, {
    graph({ elements, tips, folded, network }) {
      const another = network !== drawn.network;
      const dots = elements.slice(0, tips.length);
      dots.forEach(({ data }, place) => Object.assign(data, { place, pictureSize: Math.max(data.size, 25) }));
      drawn = { dots, tips, folded, network };
      cy.elements().remove();
      if (another || !moved) fit();
      dots.forEach(({ data }) => Object.assign(data, { font: 11 / cy.zoom(), shift: 0 }));
      drawn.pending = structuredClone(elements);
    },

    // A new graph is added here, with its colours, so that it is styled once.
    paint({ colours, shapes, fills, evidence, pictures }) {
      app.diagram.evidence = evidence;
      const lookOf = (place) => {
        if (place >= shapes.length) return { colour: colours[place] };
        const { node, cluster } = drawn.dots[place].data;
        const pattern = pictures && cluster < 0 && app.history.patterns[node];
        const picture = pattern ? app.diagram.picture(pattern, node) : "";
        return { colour: colours[place], shape: SHAPES[shapes[place]], fill: pattern ? 1 : fills[place], picture };
      };
      if (drawn.pending) {
        drawn.pending.forEach(({ data }, place) => Object.assign(data, lookOf(place)));
        [drawn.elements, drawn.pending] = [cy.add(drawn.pending), null];
        return sizeLabels();
      }
      cy.batch(() =>
        drawn.elements.forEach((element, place) => {
          const look = lookOf(place);
          if (Object.entries(look).some(([key, value]) => element.data(key) !== value)) element.data(look);
        }),
      );
    },

    highlight(lit) {
      const on = new Set(lit ? [...lit.dots, ...lit.arrows.map((arrow) => arrow + drawn.dots.length)] : []);
      const litClass = lit?.arrows.length < 150 ? "lit few" : "lit";
      cy.batch(() => {
        drawn.elements.forEach((element, place) => void element.classes(!lit ? "" : on.has(place) ? litClass : "dim"));
        if (lit?.node != null) dotOf(lit.node).addClass("current");
      });
      app.player.rest(lit?.window);
    },
  });

  app.graph = {
    /** `nodes` are the latest patterns in order; the last is the current one. */
    trail(nodes) {
      const dots = nodes.map(dotOf);
      cy.batch(() => {
        cy.elements(".trail, .current, .dim, .lit").removeClass("trail current dim lit few");
        dots.forEach((dot, place) => {
          dot.addClass(place === dots.length - 1 ? "current" : "trail");
          if (place) cy.getElementById(`${dots[place - 1].id()}>${dot.id()}`).addClass("trail");
        });
      });
    },
  };

  function showTip({ target }) {
    const [tip, { x, y }] = [app.byId("tip"), target.renderedPosition()];
    const lines = target.data("cluster") < 0 ? drawn.tips[target.data("place")] : [target.data("label"), "Click to open it"];
    tip.replaceChildren(...lines.map((line) => Object.assign(document.createElement("div"), { textContent: line })));
    const gap = target.renderedWidth() / 2 + 8;
    tip.style.left = `${x > cy.width() / 2 ? x - gap - tip.offsetWidth : x + gap}px`;
    tip.style.top = `${Math.max(0, Math.min(y - 16, cy.height() - tip.offsetHeight))}px`;
  }

  function tapped({ target }) {
    app.byId("tip").replaceChildren();
    if (target === cy) return app.select(null);
    const ends = (target.isNode() ? [target] : [target.source(), target.target()]).map((dot) => dot.data());
    const cluster = ends.find((end) => end.cluster >= 0)?.cluster;
    if (cluster === undefined) app.select({ kind: target.isNode() ? "node" : "edge", ids: ends.map((end) => end.node) });
    else if (target.isNode()) app.send({ unfold: cluster });
  }

  // Cytoscape remembers where its canvas was, so the first click after the page shifts would miss.
  // Its public remedy, resize(), also redraws every element.
  const findCanvas = () => cy.renderer().invalidateContainerClientCoordsCache();

  // Cytoscape draws by way of pictures of the elements. They pay while the view is being moved, but a graph
  // that is new or repainted would have to make them all first, and its labels come out blurred.
  function drawDirectlyAtRest() {
    const renderer = cy.renderer();
    const fromPictures = renderer.drawLayeredElements;
    let moving;
    renderer.drawLayeredElements = (...work) => (moving ? fromPictures : renderer.drawElements).apply(renderer, work);
    cy.on("scrollzoom pinchzoom dragpan", () => {
      clearTimeout(moving);
      moving = setTimeout(() => ((moving = null), cy.forceRender()), 200);
    });
  }

  app.actions.fit = fit;
  app.starters.push(() => {
    cy = window.cy;
    // dash-cytoscape copies every element and event into Dash's store, which nothing here reads.
    cy.removeAllListeners();
    cy.on("tap", tapped).on("mouseover", "node", showTip).on("mouseout viewport", () => app.byId("tip").replaceChildren());
    cy.on("scrollzoom pinchzoom dragpan", () => (moved = true)).on("scrollzoom pinchzoom dragfree", sizeLabels);
    for (const name of ["pointerdown", "pointerenter"]) cy.container().addEventListener(name, findCanvas, true);
    new ResizeObserver(() => cy.resize() && (moved || fit())).observe(cy.container());
    document.addEventListener("themechange", restyle);
    drawDirectlyAtRest();
    restyle();
  });
})();
