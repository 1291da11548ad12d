// The date slider with Play, and clicking or brushing the time plots. Playing never asks the server.
(() => {
  const app = window.causaldash;
  const SECONDS_FOR_ALL = 90;
  const TRAIL = 6;
  const SHORTEST_DRAG = 5;
  const playback = app.playback({ prefix: "", seconds: SECONDS_FOR_ALL, onFrame: walkTo, onPause: (frame) => selectFrames("date", [frame]) });
  const { slider } = playback;
  let shownNode = null;

  const lastFrame = () => app.history.nodes.length - 1;
  const axis = () => app.timeAxisOf("timeline");
  const firstFrameFrom = (isBefore) => {
    const frame = app.history.nodes.findIndex((_, place) => !isBefore(place));
    return frame < 0 ? lastFrame() : frame;
  };

  // As the plots have it. Thousands of dates as text would slow every move of the window.
  function dateOf(frame) {
    const { unit, ticks } = app.history.dates;
    if (!unit) return ticks[frame];
    const text = new Date(ticks[frame] * (unit === "D" ? 86_400_000 : 1000)).toISOString();
    return text.slice(0, unit === "D" ? 10 : 19);
  }

  function pointAt(frame, withCursor) {
    const date = dateOf(frame);
    slider.value = frame;
    slider.ariaValueText = app.byId("player-date").textContent = app.spellDate(date);
    app.placeCursor(app.byId("cursor"), "timeline", withCursor ? date : null);
  }

  function walkTo(frame) {
    const { nodes, patterns } = app.history;
    document.body.dataset.walking = true;
    pointAt(frame, true);
    app.byId("diagram").dataset.caption = app.byId("player-date").textContent;
    app.diagram.show(patterns[nodes[frame]], { window: app.history.windows[frame] });
    if (nodes[frame] === shownNode) return;
    const trail = [(shownNode = nodes[frame])];
    for (let earlier = frame; earlier >= 0 && trail.length < TRAIL; earlier--) {
      if (nodes[earlier] !== trail[0]) trail.unshift(nodes[earlier]);
    }
    app.graph.trail(trail);
  }

  function selectFrames(kind, frames) {
    forgetTheWalk();
    app.select(selectionOf(kind, frames));
  }
  const selectionOf = (kind, frames) => ({ kind, ids: frames.map((frame) => app.history.windows[frame]) });

  // The walk has changed these in the browser, so they must come again even if the date is the same.
  function forgetTheWalk() {
    for (const panel of ["highlight", "story"]) delete app.session.have[panel];
  }

  // Tuning leaves history playing. Choosing something else to look at ends it.
  document.addEventListener("sending", ({ detail: change }) => {
    const looksAway = change.open || "unfold" in change || ["selection", "tab"].some((name) => name in (change.view ?? {}));
    if (!looksAway || !playback.isPlaying()) return;
    playback.stop();
    forgetTheWalk();
  });

  app.fixedPlot("timeline");
  app.parts.history = (history) => (app.history = history) && (slider.max = lastFrame());
  app.player = {
    playingAt: () => (playback.isPlaying() ? selectionOf("date", [slider.valueAsNumber]) : null),
    /** Stand at a selected window, or at the end. */
    rest(window) {
      shownNode = null;
      // The user is ahead of this answer.
      if (playback.isPlaying() || app.hasUnsentChanges()) return forgetTheWalk();
      document.body.dataset.walking = false;
      pointAt(window == null ? lastFrame() : firstFrameFrom((frame) => app.history.windows[frame] < window), window != null);
    },
  };

  function brush(down) {
    const [area, band, scale] = [app.byId("time-plots"), app.byId("brush"), axis()];
    if (!scale || !app.history || down.button) return;
    const gesture = new AbortController();
    const pixelOf = (event) => Math.max(0, Math.min(event.clientX - area.getBoundingClientRect().left - scale._offset, scale._length));
    const span = (event) => [pixelOf(down), pixelOf(event)].sort((one, other) => one - other);
    const move = (event) => {
      const [from, to] = span(event);
      Object.assign(band.style, { left: `${scale._offset + from}px`, width: `${to - from}px` });
    };
    const release = (event) => {
      gesture.abort();
      band.style.width = 0;
      if (event.type === "pointercancel") return;
      const [from, to] = span(event);
      const frames = [from, to].map((pixel) => firstFrameFrom((frame) => scale.d2p(dateOf(frame)) < pixel));
      if (to - from < SHORTEST_DRAG) selectFrames("date", frames.slice(0, 1));
      else selectFrames("period", frames);
    };
    for (const [name, listener] of Object.entries({ pointermove: move, pointerup: release, pointercancel: release })) {
      document.addEventListener(name, listener, { signal: gesture.signal });
    }
  }

  app.starters.push(() => app.byId("time-plots").addEventListener("pointerdown", brush, true));
})();
