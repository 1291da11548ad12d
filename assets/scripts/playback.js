// A date slider with Play and a speed button, and the cursor that it moves across a time plot.
(() => {
  const app = window.causaldash;
  const SPEEDS = { "1×": 1, "4×": 4, "¼×": 0.25 };

  /** Drives the elements and actions named `prefix` + "play", "speed" and "scrubber". */
  app.playback = ({ prefix, seconds, onFrame, onPause }) => {
    const slider = Object.assign(document.createElement("input"), { type: "range", min: 0, ariaLabel: "Date" });
    let speed = "1×";
    let playing = null;

    function setPlaying(request) {
      if (!request) cancelAnimationFrame(playing);
      playing = request;
      const button = app.byId(`${prefix}play`);
      button.firstChild.className = `icon icon-${playing ? "pause" : "play"}`;
      button.ariaLabel = button.title = playing ? "Pause" : "Play";
    }

    function pause() {
      setPlaying(null);
      onPause?.(slider.valueAsNumber);
    }

    function play() {
      let position = slider.valueAsNumber >= slider.max ? 0 : slider.valueAsNumber;
      let before;
      const step = (now) => {
        position += (Math.min(now - (before ?? now), 100) / 1000) * (slider.max / seconds) * SPEEDS[speed];
        before = now;
        onFrame(Math.min(Math.floor(position), slider.max));
        if (position >= slider.max) pause();
        else playing = requestAnimationFrame(step);
      };
      setPlaying(requestAnimationFrame(step));
    }

    app.actions[`${prefix}play`] = () => (playing ? pause() : play());
    app.actions[`${prefix}speed`] = () => {
      const names = Object.keys(SPEEDS);
      app.byId(`${prefix}speed`).textContent = speed = names[(names.indexOf(speed) + 1) % names.length];
    };
    app.starters.push(() => app.byId(`${prefix}scrubber`).append(slider));
    slider.addEventListener("input", () => (setPlaying(null), onFrame(slider.valueAsNumber)));
    slider.addEventListener("change", pause);
    return { slider, stop: () => setPlaying(null), isPlaying: () => playing !== null };
  };

  app.spellDate = (date) => (typeof date === "number" ? `row ${date}` : date.replace("T", " "));
  app.timeAxisOf = (plot) => app.byId(plot).querySelector(".js-plotly-plot")?._fullLayout?.xaxis;

  const cursorDates = new Map();

  /** Hidden if `date` is null. It follows the plot, which may be drawn later, or with other dates. */
  app.placeCursor = (cursor, plot, date) => {
    if (!cursorDates.has(cursor)) {
      new MutationObserver(() => app.placeCursor(cursor, plot, cursorDates.get(cursor))).observe(cursor.parentElement, { childList: true, subtree: true });
    }
    cursorDates.set(cursor, date);
    const scale = app.timeAxisOf(plot);
    cursor.hidden = date === null || !Number.isFinite(scale?.d2p?.(date));
    // As a share of the axis, so that it stays right when the page is resized.
    if (!cursor.hidden) cursor.style.left = `calc(${scale._offset}px + (100% - ${app.byId(plot).clientWidth - scale._length}px) * ${scale.d2p(date) / scale._length})`;
  };
})();
