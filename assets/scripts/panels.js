// Put a panel's content in its place. Every update through Dash wakes all of its components, so what
// follows a slider goes round it: plain HTML straight to React, and the time plots straight to Plotly.
(() => {
  const app = window.causaldash;
  const roots = new Map();

  function asReact(content) {
    if (Array.isArray(content)) return React.createElement(React.Fragment, null, ...content.map(asReact));
    if (!content?.props) return content;
    if (content.namespace !== "dash_html_components") throw new Error(`A ${content.type} needs Dash, so it cannot stand in a plain panel.`);
    const { children, disable_n_clicks: _, ...props } = content.props;
    return React.createElement(content.type.toLowerCase(), props, asReact(children));
  }

  app.show = (id, props) => {
    const place = app.byId(id);
    if (place && "plain" in place.dataset) {
      if (!roots.has(id)) roots.set(id, ReactDOM.createRoot(place));
      return ReactDOM.flushSync(() => roots.get(id).render(asReact(props.children)));
    }
    document.dispatchEvent(new CustomEvent("showing", { detail: { id, props } }));
    app.controls.remember(props);
    app.setProps(id, props);
  };

  /** Makes the part `id` a plot that fills the element of that id. */
  app.fixedPlot = (id) => {
    const plot = document.createElement("div");
    let figure;
    let size = {};

    // After the layout, when every panel has taken its room.
    const watcher = new ResizeObserver(([{ contentRect: { width, height } }]) => {
      if (!width || !figure || (width === size.width && height === size.height)) return;
      size = { width, height };
      Plotly.react(plot, figure.data, { ...figure.layout, ...size }, { displayModeBar: false, showTips: false });
    });

    app.parts[id] = (next) => {
      [figure, size] = [next, {}];
      watcher.disconnect();
      watcher.observe(app.byId(id));
    };
    app.starters.push(() => app.byId(id).append(plot));
  };
})();
