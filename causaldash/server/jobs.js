// The page's half of jobs.py. Everything goes through set_props: Dash holds back any callback that reads
// the output of a pending one, which would freeze the page for as long as a job runs.
(() => {
  const routes = document.currentScript.src;
  const tab = Array.from(crypto.getRandomValues(new Uint8Array(16)), (byte) =>
    byte.toString(16).padStart(2, "0"),
  ).join("");
  const SECONDS_OF_SILENCE = [3, 3, 6, 12, 24];
  const NO_ANSWER = {
    error: "The server stopped answering before this calculation finished. Check that it is running.",
    remedies: [],
  };
  const jobs = new Map();
  let number = 1;
  let changed = false;
  let watchdog;

  const post = (route, more) =>
    fetch(new URL(route, routes), { method: "POST", body: JSON.stringify({ tab, number, ...more }) });

  function send() {
    const orders = Object.fromEntries([...jobs].map(([key, job]) => [key, job.order]));
    window.dash_clientside.set_props("jobs-ticket", { data: { tab, number, jobs: orders } });
  }

  // Changes that are made together go in one ticket.
  function change() {
    if (changed) return;
    changed = true;
    number++;
    queueMicrotask(() => {
      changed = false;
      send();
      watch(0);
    });
  }

  function tell(key, { progress, outcome }) {
    const job = jobs.get(key);
    if (outcome) jobs.delete(key);
    job?.listener({ progress, outcome });
  }

  // Dash stops polling after one failed request. The same ticket, sent again, rejoins the same jobs.
  function watch(silences) {
    clearTimeout(watchdog);
    if (!jobs.size) return;
    watchdog = setTimeout(() => {
      const hopeless = silences + 1 === SECONDS_OF_SILENCE.length && !document.hidden;
      const news = hopeless ? { outcome: NO_ANSWER } : { progress: { label: "Waiting for the server" } };
      if (silences > 0) [...jobs.keys()].forEach((key) => tell(key, news));
      if (!hopeless) send();
      watch(Math.min(silences + 1, SECONDS_OF_SILENCE.length - 1));
    }, 1000 * SECONDS_OF_SILENCE[silences]);
  }

  window.backgroundJobs = {
    tab,
    /** Start or join the job of this key. `listener` gets `{progress}` many times, then `{outcome}`. */
    join(key, seconds, request, listener) {
      change();
      jobs.set(key, { order: { asked: number, seconds, request }, listener });
    },
    /** The job ends, unless another tab has joined it. */
    withdraw: (key) => jobs.delete(key) && change(),
    glance: (offered) => post("glance", { offered }).then((reply) => reply.json()).catch(() => ({ begun: [] })),
    giveUp: () => post("give-up").catch(() => {}),
  };

  window.dash_clientside = window.dash_clientside || {};
  window.dash_clientside.jobs = {
    heard(news) {
      if (news?.number !== number) return;
      for (const key of [...jobs.keys()]) tell(key, news.refusal ? { outcome: news.refusal } : news.jobs[key]);
      watch(0);
    },
  };

  window.addEventListener("pagehide", () => {
    navigator.sendBeacon(new URL("leave", routes), JSON.stringify({ tab, number: ++number }));
  });
  window.addEventListener("pageshow", (event) => event.persisted && change());
})();
