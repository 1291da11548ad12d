// A bar for each job, with its progress and Cancel. The check's stands with the findings; the others float.
(() => {
  const app = window.causaldash;

  const element = (tag, properties) => Object.assign(document.createElement(tag), properties);
  const button = (textContent, onclick) => element("button", { type: "button", className: "button small quiet", textContent, onclick });

  function row(...parts) {
    const bar = element("div", { className: "job" });
    bar.append(element("span", { className: "job-label" }), ...parts);
    return bar;
  }

  app.jobBar = (label, lane, cancel) => {
    const meter = element("progress", { max: 1 });
    const bar = row(meter, button("Cancel", cancel));
    Object.assign(bar.dataset, { active: true, lane });
    let [progress, earlier] = [{}, false];

    function draw() {
      const doing = earlier ? `${label} for earlier settings` : (progress.label ?? label);
      bar.firstChild.textContent = progress.place ? `${doing}: number ${progress.place} in line` : `${doing}…`;
      if (progress.fraction == null) meter.removeAttribute("value");
      else meter.value = progress.fraction;
      const home = app.byId(lane === "chance" && !earlier ? "chance-jobs" : "jobs");
      if (bar.parentNode !== home) home.append(bar);
    }

    draw();
    return {
      show: (news) => draw((progress = news)),
      markEarlier: (is) => draw((earlier = is)),
      remove: () => bar.remove(),
    };
  };

  /** Tell of work that ended after the page had moved on, with the way back to it. */
  app.jobDone = (label, link) => {
    function show() {
      bar.remove();
      history.pushState(null, "", `?${link}`);
      window.dispatchEvent(new PopStateEvent("popstate"));
    }
    const bar = row(button("Show it", show), button("Dismiss", () => bar.remove()));
    bar.firstChild.textContent = `${label} has finished for earlier settings.`;
    app.byId("jobs").append(bar);
  };
})();
