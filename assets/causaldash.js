// What the scripts in scripts/ share. Dash loads this file first, because it is a level higher.
(() => {
  const callbacks = {};
  const config = JSON.parse(document.getElementById("_dash-config").textContent);
  const framed = new Promise((done) => (callbacks.framed = () => void done()));
  window.dash_clientside = { ...window.dash_clientside, causaldash: callbacks };
  window.causaldash = {
    /** The clientside callbacks that dashboard/app.py names. */
    callbacks,
    /** By panel id: what takes the content of a panel that has no Dash property. */
    parts: {},
    /** By name: what a button with `data-action` does. */
    actions: {},
    /** Functions to run once the frame of the page stands. */
    starters: [],
    started: framed.then(() => window.causaldash.starters.forEach((starter) => starter())),
    byId: (id) => document.getElementById(id),
    setProps: (id, props) => window.dash_clientside.set_props(id, props),
    address: (path) => config.requests_pathname_prefix + path,
    /** The change that sets the value at `path`. */
    nest: (path, value) => path.reduceRight((inner, key) => ({ [key]: inner }), value),
    select: (selection) => window.causaldash.send({ view: { selection } }, "selection"),
    colour: (name) => getComputedStyle(document.body).getPropertyValue(name),
  };
})();
