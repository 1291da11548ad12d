// The page's side of dashboard/respond.py: queue changes, send one request at a time, apply the reply.
// It is no Dash callback. Dash drops an answer that a newer request overtakes, so a dragged slider would
// draw nothing until it stopped, and each callback wakes every component of the page several times.
(() => {
  const app = window.causaldash;
  const SAME_GESTURE_MS = 1000;
  const RETRY_MS = 2000;
  const AWAY = "The server is not answering. Check that it is running; this page carries on when it is back.";
  const UNANSWERED = "The server did not answer, so this page may be out of date. Reload it.";

  const session = { link: location.search.slice(1), shown: null, have: {}, dialog: null, export: null };
  let queue = [];
  let sent = null;
  let wanted = false;
  let values = {};
  let page = null;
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

  app.refresh = async () => {
    wanted = true;
    if (sent) return;
    sent = { ...session, ...app.jobs.report(), changes: queue };
    [queue, wanted] = [[], false];
    document.body.dataset.busy = true;
    try {
      const [reply] = await Promise.all([ask(JSON.stringify(sent)), app.started]);
      if (reply.fault || sent.changes.length) app.trouble(reply.fault);
      if (reply.fault) app.controls.follow(values);
      else apply(reply);
    } finally {
      sent = null;
      document.body.dataset.busy = false;
      if (wanted) app.refresh();
    }
  };

  const post = (body) =>
    fetch(app.address("respond"), { method: "POST", body, headers: { "Content-Type": "application/json" } })
      .then((response) => (response.ok ? response.json() : null))
      .catch(() => null);
  const isAlive = () => fetch(app.address("healthz")).then((response) => response.ok, () => false);

  // Only once more, since the request itself may be what ends the server.
  async function ask(body) {
    const reply = await post(body);
    if (reply) return reply;
    await app.started;
    while (!(await isAlive())) {
      app.trouble(AWAY);
      await new Promise((later) => setTimeout(later, RETRY_MS));
    }
    app.trouble();
    return (await post(body)) ?? { fault: UNANSWERED };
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
    // The answer, and any question that it asks, are at the top of another page or of other prices.
    const { example, upload } = reply.values.source;
    const next = JSON.stringify([tab, onePair, example, upload]);
    if (next !== page || sent.changes.some((change) => change.uploaded)) document.querySelector("main").scrollTop = 0;
    page = next;
    Object.assign(document.body.dataset, { tab, presenting, onePair, outdated: reply.outdated, empty: !reply.shown });
    document.title = `${reply.title} · causaldash`;
    app.data = { upload };
    app.view = reply.values.view;
    values = reply.values;
    if (sent.changes.some((change) => change.open || change.uploaded)) app.toast(reply.remark, 20000);
    reply.updates.forEach(update);
    const hiding = reply.hidden.map((id) => `#${id} { visibility: hidden; }`).join("");
    if (hiding !== hiddenParts.textContent) hiddenParts.textContent = hiding;
    app.jobs.follow(reply);
    app.files.follow(reply, sent.export);
    if (wanted) return;
    if (location.search.slice(1) !== reply.link && (reply.shown || !reply.refused)) {
      history[gesture.fresh ? "pushState" : "replaceState"](null, "", `?${reply.link}`);
    }
    gesture.fresh = false;
    app.controls.follow(reply.values);
  }

  window.addEventListener("popstate", () => {
    if (sent) sent.overtaken = true;
    [session.link, queue] = [location.search.slice(1), []];
    gesture = { name: null, at: 0, fresh: false };
    app.refresh();
  });

  // The server works on the first picture while Dash builds the frame.
  app.refresh();
})();
