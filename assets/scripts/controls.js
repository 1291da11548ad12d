// Controls, buttons, forms, plots and table rows to changes; and the state's values back to the controls.
(() => {
  const app = window.causaldash;
  // What each control was last known to show. Dash reports new controls as if a user had set them.
  const known = new Map();
  const ids = new Map();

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

  // No user's choice: a number box is being retyped, and only Mantine empties a menu, when it lacks the value.
  const isEmptied = (id, value) => (id.kind === "number" ? value === "" : isCoded(id) && value === null);

  function asOffered(id, value) {
    const { type, props } = window.dash_component_api.getLayout(id);
    const offered = (items) => items.map((item) => JSON.stringify(item)).filter((text) => props.data.some((choice) => choice.value === text));
    return type === "MultiSelect" ? offered(value ?? []) : (offered([value])[0] ?? null);
  }

  function show(id, value) {
    const shown = isCoded(id) ? asOffered(id, value) : value;
    if (note(id, shown)) app.setProps(id, { [id.switch ? "checked" : "value"]: shown });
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
        const typing = id.kind === "number" && known.get(keyOf(id)) === '""';
        if (value !== undefined && !typing) show(id, id.kind === "date" ? (value ?? "") : value);
      }
    },
  };

  Object.assign(app.callbacks, {
    controlled() {
      for (const input of window.dash_clientside.callback_context.inputs_list.flat()) {
        const { id, value = null } = input;
        if (known.has(keyOf(id)) && !triggers().includes(nameOf(input))) continue;
        if (!note(id, value) || isEmptied(id, value)) continue;
        const plain = !isCoded(id) ? value : Array.isArray(value) ? value.map((item) => JSON.parse(item)) : JSON.parse(value);
        const sliding = id.kind === "number" || typeof value === "number";
        app.send(app.nest(JSON.parse(pathOf(id)), plain), sliding ? pathOf(id) : null);
        // A slider and its box show one value, once the request is on its way.
        const twins = sliding ? mounted().filter((twin) => twin.path === id.path && twin.kind !== id.kind) : [];
        requestAnimationFrame(() => twins.forEach((twin) => show(twin, JSON.parse(known.get(keyOf(id))))));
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

  // Enter need not wait for the pause after which a number box reports.
  function reportNumber({ target }) {
    const id = mounted().find((each) => each.kind === "number" && textOf(each) === target.id);
    if (id && target.value !== "" && !isNaN(target.value)) app.setProps(id, { value: Number(target.value) });
  }
  document.addEventListener("keydown", (event) => event.key === "Enter" && reportNumber(event));

  document.addEventListener("submit", (event) => {
    event.preventDefault();
    app.send({ [event.target.dataset.command]: Object.fromEntries(new FormData(event.target, event.submitter)) });
  });
})();
