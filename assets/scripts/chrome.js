// The page around the result: theme, dialogs, sharing, and short messages.
(() => {
  const app = window.causaldash;
  let toastTimer;

  app.toast = (text, milliseconds = 5000) => {
    clearTimeout(toastTimer);
    app.byId("toast").textContent = text;
    if (text && milliseconds < Infinity) toastTimer = setTimeout(() => app.toast(""), milliseconds);
  };

  /** A fault that the server cannot report itself. A user's next change clears it. */
  app.trouble = (text = "") => {
    app.byId("trouble").textContent = text;
  };

  function setTheme(theme) {
    if (theme === document.documentElement.dataset.theme) return;
    document.documentElement.dataset.theme = theme;
    app.setProps("theme", { forceColorScheme: theme });
    document.dispatchEvent(new Event("themechange"));
  }
  const ownTheme = () => localStorage.getItem("theme") ?? (matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light");
  app.starters.push(() => setTheme(ownTheme()));
  app.parts.scheme = (theme) => setTheme(theme ?? ownTheme());

  /** The page's address, with what only the browser knows: a dark theme, and the date on a player. */
  app.sharedLink = () => {
    const link = new URL(location.href);
    const selection = app.player.playingAt();
    if (selection) link.searchParams.set("view.selection", JSON.stringify(selection));
    link.searchParams.delete("view.spillover_date");
    if (app.spilloverDate() !== null) link.searchParams.set("view.spillover_date", app.spilloverDate());
    if (document.documentElement.dataset.theme === "dark") link.searchParams.set("view.theme", "dark");
    return link.href;
  };

  async function copy(text, said) {
    try {
      await navigator.clipboard.writeText(text);
      app.toast(said, 8000);
    } catch {
      // Browsers give no clipboard to a plain http page on another machine.
      prompt(said.replace(/^\w+ copied\./, "Copy this."), text);
    }
  }

  /** Buttons under the message on show, each a label and its data attributes. */
  function offer(otherwise, choices) {
    const [toast, row] = [app.byId("toast"), document.createElement("div")];
    app.toast(toast.textContent || otherwise, 20000);
    for (const [textContent, effect] of choices) {
      const button = row.appendChild(Object.assign(document.createElement("button"), { textContent, className: "button small" }));
      Object.assign(button.dataset, effect);
    }
    toast.append(row);
  }

  app.parts["ways-back"] = (studies) => {
    if (!studies.length) return;
    offer("This is an example. Go back to a study of yours:", studies.map(([title, change]) => [title, { change: JSON.stringify(change) }]));
  };

  Object.assign(app.actions, {
    sidebar: () => document.body.toggleAttribute("data-sidebar"),
    unfold: (part) => document.body.toggleAttribute(`data-all-${part}`),
    copy: (text) => copy(text, "Code copied."),
    theme() {
      localStorage.setItem("theme", document.documentElement.dataset.theme === "dark" ? "light" : "dark");
      setTheme(ownTheme());
      app.send({ view: { theme: ownTheme() } });
    },
    async share() {
      const opens = app.data.upload
        ? "It holds a key to this upload: whoever has it can see these prices, until you delete them."
        : "It opens this exact view.";
      const tip = document.body.dataset.presenting === "true" ? "" : " For a reader, press Present first: that hides the controls.";
      const local = /^(localhost|127\.|\[::1\])/.test(location.host) ? " It works on this computer only. For anyone else, send a file:" : "";
      await copy(app.sharedLink(), `Link copied. ${opens}${local || tip}`);
      const files = [["Save the study", { action: "saveStudy" }], ["Save the report", { action: "export", argument: "report.html" }]];
      if (local) offer("For anyone else, send a file:", files);
    },
    dialog(name) {
      app.session.dialog = name || null;
      app.refresh();
    },
    confirm(argument) {
      const { question, change } = JSON.parse(argument);
      if (confirm(question)) app.send(change);
    },
  });

  // A form that is shown again loses what was typed into it, so a refusal changes only its own box.
  let dialogContent;
  app.parts.dialog = (props) => {
    app.session.drawn_dialog = props.opened ? app.session.dialog : null;
    const [refusal, ...rest] = [props.children?.props.children].flat();
    const content = refusal?.props?.id === "dialog-refusal" && JSON.stringify(rest);
    if (content && content === dialogContent) app.show("dialog-refusal", { children: refusal.props.children });
    else app.show("dialog", props);
    dialogContent = content;
  };
  app.callbacks.dialogToggled = (opened) => {
    if (!opened && app.session.dialog) app.actions.dialog(null);
  };

  app.parts.story = ({ heading, body, pattern, earlier, about }) => {
    app.show("story-heading", { children: heading });
    app.show("story", { children: body });
    app.diagram.show(pattern, about, earlier);
  };

  // A notice that was read stays away until its words change, or the page is loaded again.
  const dismissed = new Set();
  function hideDismissed() {
    for (const notice of app.byId("notices").children) notice.hidden = dismissed.has(notice.textContent);
  }
  app.actions.dismiss = (_, button) => {
    dismissed.add(button.closest(".message").textContent);
    hideDismissed();
  };
  app.starters.push(() => new MutationObserver(hideDismissed).observe(app.byId("notices"), { childList: true, characterData: true, subtree: true }));

  const openPopovers = () => [...document.querySelectorAll(".popover[open]")];
  document.addEventListener("pointerdown", ({ target }) => openPopovers().forEach((each) => (each.open = each.contains(target))), true);

  document.addEventListener("keydown", ({ key, target }) => {
    if (key === "Escape" && openPopovers().length) return openPopovers().forEach((each) => (each.open = false));
    if (key !== "Escape" || target.closest("input:not([type=range]), [role=dialog], [role=menu]")) return;
    app.send({ view: document.body.dataset.presenting === "true" ? { presenting: false } : { selection: null } });
  });
})();
