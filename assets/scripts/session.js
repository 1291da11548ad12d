// The page's side of dashboard/respond.py: queue changes, send one request at a time, apply the reply.
// Dash drops the answer to a request that a newer one overtakes, so without the queue a dragged slider
// would draw nothing until it stopped.
(() => {
  const app = window.causaldash;
  const SAME_GESTURE_MS = 1000;
  const SILENCE_MS = 4000;
  const LONGEST_WAIT_MS = 300000;

  const session = { link: location.search.slice(1), shown: null, have: {}, dialog: null, export: null };
  let queue = [];
  let sent = null;
  let number = 0;
  let wanted = false;
  let watchdog;
  let lost = false;
  let values = {};
  let gesture = { name: "load", at: 0, fresh: false };

  app.session = session;
  app.hasUnsentChanges = () => queue.length > 0;
  app.awaitedRequest = () => sent;
  /** How many changes the user has made; tests wait on it. */
  app.changes = 0;

  /** Send a change. Quick changes under one `name`, such as a slider's, are one step of Back. */
  app.send = (change, name = null) => {
    const continued = name !== null && name === gesture.name && performance.now() - gesture.at < SAME_GESTURE_MS;
    if (continued && queue.length) queue.pop();
    queue.push(change);
    document.dispatchEvent(new CustomEvent("sending", { detail: change }));
    app.changes++;
    gesture = { name, at: performance.now(), fresh: gesture.fresh || !continued };
    app.refresh();
  };

  app.refresh = () => {
    wanted = true;
    if (sent) return;
    sent = { ...session, ...app.jobs.report(), number: ++number, changes: queue, at: performance.now() };
    [queue, wanted] = [[], false];
    document.body.dataset.busy = true;
    const { at, ...request } = sent;
    app.setProps("request", { data: request });
    watchdog = setTimeout(checkServer, SILENCE_MS);
  };

  // A failed request has no reply, so silence is the only sign of one.
  async function checkServer() {
    const waiting = sent;
    const alive = await fetch(app.address("healthz")).then((response) => response.ok, () => false);
    if (sent !== waiting) return;
    if (alive && !waiting.lost && performance.now() - waiting.at < LONGEST_WAIT_MS) {
      watchdog = setTimeout(checkServer, SILENCE_MS);
    } else if (alive) {
      [queue, sent] = [waiting.lost ? [...waiting.changes, ...queue] : queue, null];
      app.refresh();
    } else {
      waiting.lost = lost = true;
      app.trouble("The server is not answering. Check that it is running; this page carries on when it is back.");
      watchdog = setTimeout(checkServer, SILENCE_MS / 2);
    }
  }

  // What a failed panel last showed would pass for the current result.
  const hiddenParts = document.head.appendChild(document.createElement("style"));

  function update([id, prop, content]) {
    try {
      if (prop) app.show(id, { [prop]: content });
      else app.parts[id](content);
    } catch (error) {
      console.error(error);
      delete session.have[id];
      app.trouble(`The "${id}" part of the page could not be drawn. The browser's console has the details.`);
    }
  }

  function apply(reply) {
    Object.assign(session, { shown: reply.shown, have: reply.have, kept: reply.kept });
    if (!sent.overtaken) session.link = reply.link;
    const { tab, presenting, one_pair: onePair } = reply.values.view;
    if (tab !== document.body.dataset.tab) document.querySelector("main").scrollTop = 0;
    Object.assign(document.body.dataset, { tab, presenting, onePair, outdated: reply.outdated, empty: !reply.shown });
    document.title = `${reply.title} · causaldash`;
    app.data = { upload: reply.values.source.upload };
    values = reply.values;
    if (sent.changes.some((change) => change.open || change.uploaded)) app.toast("");
    reply.updates.forEach(update);
    hiddenParts.textContent = reply.hidden.map((id) => `#${id} { visibility: hidden; }`).join("");
    app.jobs.follow(reply);
    app.files.follow(reply, sent.export);
    if (wanted) return;
    if (location.search.slice(1) !== reply.link && (reply.shown || !reply.refused)) {
      history[gesture.fresh ? "pushState" : "replaceState"](null, "", `?${reply.link}`);
    }
    gesture.fresh = false;
    app.controls.follow(reply.values);
  }

  app.show = (id, props) => {
    document.dispatchEvent(new CustomEvent("showing", { detail: { id, props } }));
    app.controls.remember(props);
    app.setProps(id, props);
  };

  Object.assign(app.callbacks, {
    replied(text) {
      const reply = text && JSON.parse(text);
      if (!reply && !number) {
        app.start();
        return app.refresh();
      }
      if (reply?.number !== sent?.number) return;
      clearTimeout(watchdog);
      if (reply.fault || sent.changes.length || lost) app.trouble(reply.fault);
      lost = false;
      try {
        if (reply.fault) app.controls.follow(values);
        else apply(reply);
      } finally {
        sent = null;
        document.body.dataset.busy = false;
        if (wanted) app.refresh();
      }
    },
  });

  window.addEventListener("popstate", () => {
    if (sent) sent.overtaken = true;
    [session.link, queue] = [location.search.slice(1), []];
    gesture = { name: null, at: 0, fresh: false };
    app.refresh();
  });
})();
