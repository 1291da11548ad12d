// Files in (the upload box, or a drop anywhere) and files out (exports).
(() => {
  const app = window.causaldash;
  const megabytes = (bytes) => `${Math.round(bytes / 2 ** 20).toLocaleString("en")} MB`;
  // What the next files are for. Unless the user said, the server sees whether they refresh the study on screen.
  let use = "";

  // Prices come as JSON too. Settings name a group of options, or are too short to hold a series.
  async function holdsSettings(file) {
    if (!/\.json$/i.test(file.name)) return false;
    const start = await file.slice(0, 4096).text();
    return file.size < 300 || /"(preparation|method|focus|thresholds)"\s*:\s*\{|"files"\s*:\s*\[/.test(start);
  }

  async function take(files, use) {
    const kinds = await Promise.all(files.map(holdsSettings));
    const [settings, prices] = [true, false].map((wanted) => files.filter((_, place) => kinds[place] === wanted));
    if (prices.length && !(await upload(prices, use || (settings.length ? "new" : "")))) return;
    for (const file of settings) app.send({ load_settings: await file.slice(0, 2 ** 20).text() });
  }

  async function upload(files, use) {
    const size = files.reduce((sum, file) => sum + file.size, 0);
    const largest = Number(app.byId("file-input").dataset.largest);
    if (size > largest) {
      return app.trouble(`That is ${megabytes(size)}, and the limit is ${megabytes(largest)}. Upload fewer series or dates.`);
    }
    const form = new FormData();
    files.forEach((file) => form.append("files", file));
    app.toast(`Reading ${files.length === 1 ? files[0].name : `${files.length} files`}…`, Infinity);
    const answer = await fetch(app.address("upload"), { method: "POST", body: form })
      .then((response) => response.json())
      .catch(() => ({ error: "The upload did not reach the server. Check that it is running, and try again." }));
    if (answer.error) {
      app.toast("");
      return app.trouble(answer.error);
    }
    app.send({ uploaded: { key: answer.key, use } });
    return true;
  }

  app.actions.saveStudy = async () => {
    const response = await fetch(app.address("study"), { method: "POST", body: app.session.link }).catch(() => null);
    if (!response?.ok) return app.trouble("The study could not be saved. Check that the server is running, and try again.");
    if (response.headers.get("content-type").includes("json")) return app.trouble((await response.json()).error);
    const href = URL.createObjectURL(await response.blob());
    Object.assign(document.createElement("a"), { href, download: "study.causaldash" }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60000);
  };

  app.actions.upload = (mode) => {
    use = mode;
    app.byId("file-input").click();
  };

  document.addEventListener("change", ({ target }) => {
    if (target.id !== "file-input") return;
    take([...target.files], use);
    [target.value, use] = ["", ""];
  });
  for (const name of ["dragover", "dragleave", "drop"]) {
    document.addEventListener(name, (event) => {
      if (!event.dataTransfer.types.includes("Files")) return;
      event.preventDefault();
      document.body.dataset.dropping = name === "dragover";
      if (name === "drop") take([...event.dataTransfer.files], "");
    });
  }

  // Each export is asked for in turn, until it is there or its job has begun. The job brings it from then on.
  const exports = [];
  function askForNextExport() {
    app.session.export = exports[0] ?? null;
    if (exports.length) app.refresh();
  }

  app.actions.export = (name) => {
    if (!exports.includes(name)) exports.push(name);
    askForNextExport();
  };
  app.files = {
    /** `download` has the export's key once it is written, true while it is coming, and else false. */
    follow({ download, jobs }, asked) {
      const begun = Object.values(jobs).some((job) => job.lane === "export");
      if (!asked || (download === true && !begun)) return;
      if (download.key) app.files.download(download);
      exports.shift();
      askForNextExport();
    },
    download({ key, note }) {
      Object.assign(document.createElement("a"), { href: app.address(`download/${key}`), download: "" }).click();
      if (note) app.toast(note, 15000);
    },
  };
})();
