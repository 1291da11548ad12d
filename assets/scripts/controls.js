// Controls, buttons, forms, plots and table rows to changes; and the state's values back to the controls.
(() => {
  const app = window.causaldash;
  // What each control was last known to show. Dash reports new controls as if a user had set them.
  const known = new Map();
  const ids = new Map();
  // The controls that the page set and no one has touched since. If one goes from A to B and quickly back,
  // Mantine reports B a moment later. Switches and chips do not, and are worked outside their own elements.
  const untouched = new Set();
  // The timers of the number boxes that are being typed in.
  const pauses = new Map();
  const TYPING_PAUSE_MS = 600;

  const keyOf = (id) => id.switch ?? `${id.kind} ${id.path}`;
  const pathOf = (id) => id.switch ?? id.path;
  const isCoded = (id) => id.kind?.startsWith("coded");
  const triggers = () => window.dash_clientside.callback_context.triggered.map((trigger) => trigger.prop_id);
  const textOf = (id) => window.dash_component_api.stringifyId(id);
  const nameOf = (input) => `${textOf(input.id)}.${input.property}`;

  function isMounted(id) {
    try {
      return keyOf(window.dash_component_api.getLayout(id).props.id) === keyOf(id);
    } catch {
      return false; // Dash throws for an id that has left the page.
    }
  }
  const mounted = () => [...ids.values()].filter(isMounted);

  /** Whether the value is news. */
  function note(id, value) {
    const [key, text] = [keyOf(id), JSON.stringify(value ?? null)];
    const changed = known.has(key) && known.get(key) !== text;
    known.set(key, text);
    ids.set(key, id);
    return changed;
  }

  function asOffered(id, value) {
    const { type, props } = window.dash_component_api.getLayout(id);
    const offered = (items) => items.map((item) => JSON.stringify(item)).filter((text) => props.data.some((choice) => choice.value === text));
    return type === "MultiSelect" ? offered(value ?? []) : (offered([value])[0] ?? null);
  }

  function show(id, value) {
    const shown = isCoded(id) ? asOffered(id, value) : value;
    if (!note(id, shown)) return;
    const field = app.byId(textOf(id));
    if (field && !field.contains(document.activeElement) && !id.switch && !Array.isArray(shown)) untouched.add(field.id);
    app.setProps(id, { [id.switch ? "checked" : "value"]: shown });
  }
  for (const name of ["focusin", "keydown", "pointerdown", "pointermove"]) {
    document.addEventListener(name, (event) => event.composedPath().forEach((element) => untouched.delete(element.id)), true);
  }

  function endPause(id) {
    clearTimeout(pauses.get(keyOf(id)));
    return pauses.delete(keyOf(id));
  }

  function send(id, value) {
    endPause(id);
    const plain = !isCoded(id) ? value : Array.isArray(value) ? value.map((item) => JSON.parse(item)) : JSON.parse(value);
    const sliding = id.kind === "number" || typeof value === "number";
    app.send(app.nest(JSON.parse(pathOf(id)), plain), sliding ? pathOf(id) : null);
    // A slider and its box show one value, once the request is on its way.
    const twins = sliding ? mounted().filter((twin) => twin.path === id.path && twin.kind !== id.kind) : [];
    requestAnimationFrame(() => twins.forEach((twin) => show(twin, JSON.parse(known.get(keyOf(id))))));
  }

  function reported(id, value) {
    // No user can empty a menu. Mantine does, when its choices lack the value.
    if (isCoded(id) && value === null) return note(id, value);
    if (untouched.has(textOf(id))) {
      const shown = known.get(keyOf(id));
      if (JSON.stringify(value) !== shown) app.setProps(id, { value: JSON.parse(shown) });
    } else if (note(id, value)) {
      if (id.kind !== "number") return send(id, value);
      endPause(id);
      if (value !== "") pauses.set(keyOf(id), setTimeout(send, TYPING_PAUSE_MS, id, value));
    }
  }

  app.controls = {
    /** Note the values of the controls in content that is about to be shown. */
    remember({ id, children, value, checked }) {
      if (id?.path || id?.switch) note(id, id.switch ? checked : value);
      for (const child of [children].flat()) if (child?.props) app.controls.remember(child.props);
    },
    follow(values) {
      for (const id of mounted()) {
        const value = JSON.parse(pathOf(id)).reduce((inner, key) => inner?.[key], values);
        const typing = pauses.has(keyOf(id)) || (id.kind === "number" && known.get(keyOf(id)) === '""');
        if (value !== undefined && !typing) show(id, id.kind === "date" ? (value ?? "") : value);
      }
    },
  };

  Object.assign(app.callbacks, {
    controlled() {
      for (const input of window.dash_clientside.callback_context.inputs_list.flat()) {
        const { id, value = null } = input;
        if (!known.has(keyOf(id)) || triggers().includes(nameOf(input))) reported(id, value);
      }
    },

    picked(_, figures) {
      window.dash_clientside.callback_context.inputs_list[0].forEach((input, place) => {
        if (!input.value || !triggers().includes(nameOf(input))) return;
        const { path, axes } = figures[place].layout.meta;
        const values = Object.entries(axes).map(([axis, choices]) => (choices ? choices[Math.round(input.value.points[0][axis])] : input.value.points[0][axis]));
        if (!values.includes(undefined)) app.send(app.nest(path, values.length === 1 ? values[0] : values));
        app.setProps(input.id, { clickData: null });
      });
    },
  });

  document.addEventListener("click", (event) => {
    const { change, action, argument } = event.target.closest("[data-change], [data-action]")?.dataset ?? {};
    // By the second click of a double click, another button may have moved under the pointer.
    if (change && event.detail < 2) app.send(JSON.parse(change));
    if (action) app.actions[action](argument, event.target);
  });

  // Enter, or leaving the box, need not wait for the pause.
  function sendNumber({ target }) {
    const id = [...ids.values()].find((each) => each.kind === "number" && textOf(each) === target.id);
    if (!id || target.value === "" || isNaN(target.value)) return;
    if ([note(id, Number(target.value)), endPause(id)].includes(true)) send(id, Number(target.value));
  }
  document.addEventListener("keydown", (event) => event.key === "Enter" && sendNumber(event));
  document.addEventListener("focusout", (event) => pauses.size && sendNumber(event));

  document.addEventListener("submit", (event) => {
    event.preventDefault();
    app.send({ [event.target.dataset.command]: Object.fromEntries(new FormData(event.target, event.submitter)) });
  });
})();
