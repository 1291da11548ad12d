// Join the background jobs that a reply asks for, and ask again when they end.
// Work that the user asked for goes on until it ends or is cancelled, whatever the page shows meanwhile, and
// is joined again after a reload. Other work goes on until the page needs the same task for other inputs.
(() => {
  const app = window.causaldash;
  // Checks wait for the controls to rest, so that they never slow a slider.
  const WAIT_MS = { chance: 450, refinement: 450, result: 100 };
  const GLANCE_MS = { awaited: 400, offered: 2000 };
  const NOT_KEPT = "The server finished this, but could not keep the result. Its cache may be too small, or its disk full.";
  const running = new Map();
  const resumed = JSON.parse(sessionStorage.getItem("jobs")) ?? [];
  const approved = new Set(resumed.map((order) => order.key));
  const stopped = {};
  const completions = new Map();
  let offered = [];
  const seenBegun = new Set();

  const isAskedFor = (order) => order.lane === "export" || approved.has(order.key);

  function save() {
    const orders = [...running.values()].map((job) => job.order).filter(isAskedFor);
    sessionStorage.setItem("jobs", JSON.stringify(orders));
  }

  function begin(order) {
    if (completions.get(order.key) > 1) return stop(order, { error: NOT_KEPT });
    const job = { order, bar: app.jobBar(order.label, order.lane, () => stop(order, {})), current: true };
    running.set(order.key, job);
    const listener = ({ progress, outcome }) => (outcome ? finish(job, outcome) : job.bar.show(progress));
    const wait = WAIT_MS[order.lane] ?? 0;
    const join = () => {
      // The answer on its way may make this job needless.
      if (wait && app.awaitedRequest()?.changes.length) job.timer = setTimeout(join, wait);
      else backgroundJobs.join(order.key, order.seconds, { task: order.task, link: order.link }, listener);
    };
    job.timer = setTimeout(join, wait);
    save();
  }

  function end(key) {
    clearTimeout(running.get(key)?.timer);
    running.get(key)?.bar.remove();
    running.delete(key);
    backgroundJobs.withdraw(key);
    save();
  }

  function stop({ key, lane }, reason) {
    if (lane !== "export") stopped[key] = reason;
    approved.delete(key);
    end(key);
    app.refresh();
  }

  function finish({ order, current }, { value, error, remedies }) {
    if (error && (order.lane === "export" || (!current && isAskedFor(order)))) app.trouble(`${order.label} did not finish. ${error}`);
    if (error) return stop(order, { error, remedies });
    end(order.key);
    if (order.lane === "export") return app.files.download(value);
    if (!current && isAskedFor(order)) app.jobDone(order.label, order.link);
    completions.set(order.key, (completions.get(order.key) ?? 0) + 1);
    app.refresh();
  }

  app.jobs = {
    report: () => ({ tab: backgroundJobs.tab, approved: [...approved], stopped: { ...stopped } }),
    /** `jobs` are wanted now, by key; `tasks` are all that the page needed, ready or not. */
    follow({ jobs, tasks, offers, link }) {
      offered = offers;
      for (const [key, job] of running) {
        const replaced = !jobs[key] && job.order.lane !== "export" && tasks.includes(job.order.task);
        if (replaced && !isAskedFor(job.order)) end(key);
        else if (jobs[key] || replaced || job.order.link === link) {
          job.current = Boolean(jobs[key]) || job.order.link === link;
          job.bar.markEarlier(!job.current);
        }
      }
      for (const order of Object.values(jobs)) if (!running.has(order.key) && !stopped[order.key]) begin(order);
      for (const key of completions.keys()) if (!jobs[key]) completions.delete(key);
    },
  };

  app.actions.start = (key) => {
    approved.add(key);
    completions.delete(key);
    delete stopped[key];
    app.refresh();
  };

  // A request that takes long may be waiting for a job of its own, such as reading a file.
  async function watchRequest(bar = null, earlier = null) {
    const request = app.awaitedRequest();
    const { awaited } = request && request === earlier ? await backgroundJobs.glance([]) : {};
    if (awaited) (bar ??= app.jobBar("Starting", "request", backgroundJobs.giveUp)).show(awaited);
    else bar?.remove();
    setTimeout(watchRequest, GLANCE_MS.awaited, awaited ? bar : null, request);
  }

  // Another tab may start what this one shows a button for.
  async function watchOffers() {
    if (offered.length && !document.hidden) {
      const { begun } = await backgroundJobs.glance(offered);
      if (begun.some((key) => !seenBegun.has(key))) app.refresh();
      seenBegun.clear();
      begun.forEach((key) => seenBegun.add(key));
    }
    setTimeout(watchOffers, GLANCE_MS.offered);
  }

  app.starters.push(watchRequest, watchOffers, () => resumed.forEach(begin));
})();
