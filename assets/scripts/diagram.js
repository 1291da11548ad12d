// A pattern as arrows between its series: large beside the graph, and small inside its dots.
(() => {
  const app = window.causaldash;
  const COLOURS = { link: "#5b67e0", with: "#1d8ad0", against: "#d55e00", untestable: "#a6adba" };
  const PICTURE_SIZE = 128;

  function element(name, attributes, text = "") {
    const made = document.createElementNS("http://www.w3.org/2000/svg", name);
    for (const [key, value] of Object.entries(attributes)) made.setAttribute(key, value);
    made.textContent = text;
    return made;
  }

  const widthOf = (symbol) => (symbol.kind === "link" ? 2.2 : 0.8 + 0.7 * symbol.level);

  // Only a lead is solid. A link that beats chance in another way is dashed, and any other is faint.
  function evidenceFor({ node, window }, pair) {
    const { links, nodes } = app.diagram.evidence ?? {};
    if (!links) return "";
    const covered = window == null ? nodes[node]?.includes(pair) : links[pair]?.edges.filter((edge) => edge <= window).length % 2;
    return !covered ? "doubtful" : links[pair].lead ? "backed" : "unsure";
  }

  app.diagram = {
    /** Null until it is known. */
    evidence: null,

    /** `about` names its node or its window. With `earlier`, links that were lost show as dashes and those gained stand out. */
    show(pattern, about, earlier) {
      const { diagram, symbols } = app.history;
      if (!pattern || !diagram) return app.byId("diagram").replaceChildren();
      const svg = element("svg", { viewBox: `0 0 ${diagram.size.join(" ")}`, "aria-hidden": true });
      diagram.arrows.forEach(({ shaft, head }, pair) => {
        const [now, before] = [symbols[pattern[pair]], symbols[(earlier ?? pattern)[pair]]];
        const symbol = now.kind === "none" ? before : now;
        if (symbol.kind === "none") return;
        const change = now.kind === "none" || now.kind === "untestable" ? "absent" : earlier && now === before ? "kept" : "";
        const arrow = svg.appendChild(element("g", { class: `arrow ${change} ${now.level ? evidenceFor(about, pair) : ""}`, color: COLOURS[symbol.kind] }));
        arrow.append(element("path", { d: shaft, class: "shaft", "stroke-width": widthOf(symbol) }), element("path", { d: head }));
      });
      for (const { name, dot, label, anchor } of diagram.series) {
        const size = diagram.series.length > 12 ? 9 : 11.5;
        svg.append(element("circle", { cx: dot[0], cy: dot[1], r: 4.5 }));
        svg.append(element("text", { x: label[0], y: label[1], "text-anchor": anchor, "font-size": size }, name));
      }
      app.byId("diagram").replaceChildren(svg);
      // Long names reach past the arrows' frame.
      const { x, width } = svg.getBBox();
      const spare = width ? Math.max(0, 4 - x, x + width + 4 - diagram.size[0]) : 0;
      svg.setAttribute("viewBox", `${-spare} 0 ${diagram.size[0] + 2 * spare} ${diagram.size[1]}`);
    },

    /** A PNG address. Cytoscape draws these several times faster than SVG. */
    picture(pattern, node) {
      const { diagram, symbols } = app.history;
      const canvas = Object.assign(document.createElement("canvas"), { width: PICTURE_SIZE, height: PICTURE_SIZE });
      const pen = canvas.getContext("2d", { willReadFrequently: true });
      pen.translate(PICTURE_SIZE / 2, PICTURE_SIZE / 2);
      pen.scale(PICTURE_SIZE / 200, PICTURE_SIZE / 165);
      pen.translate(-diagram.size[0] / 2, -diagram.size[1] / 2);
      diagram.arrows.forEach(({ shaft, head }, pair) => {
        const symbol = symbols[pattern[pair]];
        if (!symbol.level) return;
        pen.strokeStyle = symbol.kind === "link" ? "#222838" : COLOURS[symbol.kind];
        pen.globalAlpha = { doubtful: 0.3, unsure: 0.65 }[evidenceFor({ node }, pair)] ?? 1;
        pen.lineWidth = 2.5 * widthOf(symbol);
        pen.stroke(new Path2D(shaft));
        pen.lineWidth += 4;
        pen.stroke(new Path2D(head));
      });
      pen.globalAlpha = 1;
      pen.fillStyle = "#8b93a3";
      for (const { dot } of diagram.series) pen.fill(new Path2D(`M${dot[0] - 8} ${dot[1]}a8 8 0 1 0 0-.1`));
      return canvas.toDataURL();
    },
  };
})();
