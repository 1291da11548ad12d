"""A study saves itself: its owner's changes go into its record, unless they began from another link."""

from dataclasses import replace

from causaldash.dashboard.datasets import load_dataset
from causaldash.dashboard.series_settings import with_current_names
from causaldash.dashboard.state import State, View
from causaldash.pipeline.settings import Settings
from causaldash.pipeline.source_options import Source
from causaldash.pipeline.starting import with_steady_links
from causaldash.pipeline.study import PriceFile, Study
from causaldash.server.access import visitor
from causaldash.storage.uploads import Upload, UploadStore

Kept = dict[str, str]
"""What one tab remembers: by study, the link that it last saved; by example, the link on which it left."""


def stored_link(state: State) -> str:
    """Without the key, so that a copy can have it too."""
    settings = state.settings.model_copy(update={"source": Source(naming=state.settings.source.naming)})
    return State(settings, state.view.changed({"presenting": False})).link


def saved_state(upload: Upload) -> State:
    """A study that has saved nothing yet has the settings that new data start with."""
    if upload.link:
        state = State.from_link(upload.link)
    else:
        state = State(with_steady_links(Settings(), upload.starts_steady), View())
    return with_current_names(
        replace(state, settings=state.settings.changed({"source": {"upload": upload.key}}))
    )


def own_study(state: State) -> Upload | None:
    upload = load_dataset(state.settings.source).upload
    return upload if upload and upload.belongs_to(visitor()) else None


def is_saved(upload: Upload, state: State) -> bool:
    """Whether the study has these settings, however they are looked at."""
    if upload.link is None or upload.link == stored_link(state):
        return True
    saved = saved_state(upload)
    return (saved.settings, saved.view.pinned) == (state.settings, state.view.pinned)


def save(before: State, after: State, kept: Kept) -> None:
    """Save a change that began from the study's own settings, or in the tab that saved them."""
    if not (upload := own_study(after)) or after.settings.source.refreshes is not None:
        return
    if kept.get(upload.key) == upload.link or is_saved(upload, before) or is_saved(upload, after):
        link = stored_link(after)
        if link != upload.link or upload.draft:
            UploadStore().update(visitor(), upload.key, link=link)
        kept[upload.key] = link


def with_example_as_left(before: State, opened: State, kept: Kept) -> State:
    """Going back to an example finds its settings. Choosing the one on screen starts it afresh."""
    left, name = before.settings.source.example, opened.settings.source.example
    if left:
        kept[left] = before.link
    if name == left or name not in kept:
        return opened
    state = State.from_link(kept[name])
    return replace(state, view=state.view.changed({"tab": opened.view.tab}))


def as_study(state: State) -> Study:
    """What is on screen, complete in itself. An example's prices become a file."""
    dataset = load_dataset(state.settings.source)
    files = dataset.files or (PriceFile.of_prices(state.settings.source.example or "", dataset.prices, id=0),)
    credit = dataset.upload.credit if dataset.upload else f"{dataset.description} {dataset.credit}".strip()
    view = state.view.changed({"presenting": False})
    if state.view.pinned and State.from_link(state.view.pinned).settings.source.coupling != (
        state.settings.source.coupling
    ):
        view = view.changed({"pinned": None})  # It is of other prices.
    return Study(dataset.title, files, state.settings, view.model_dump(mode="json"), credit)


def store_study(study: Study, draft: bool = False) -> Upload:
    state = State(study.settings.model_copy(update={"source": Source()}), View(**study.view))
    return UploadStore().create(
        visitor(), study.files, study.title, link=stored_link(state), credit=study.credit, draft=draft
    )
