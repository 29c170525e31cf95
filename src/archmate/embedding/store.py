"""Finding the encoder's files, and downloading and converting them the first time."""

import os
import shutil
import zlib
from contextvars import copy_context
from pathlib import Path
from typing import Any

from archmate.embedding.model import FORMAT, GRAPH_FILE, MODEL, REVISION, SOURCE_FILES, EncoderUnavailable
from archmate.events import Progress, emit
from archmate.phrase import Phrase

_CONNECT_SECONDS = 3
_DOWNLOADING = Phrase("Downloading the sentence encoder (480 MB, once)", "正在下载句向量模型（480 MB，仅一次）")
_PREPARING = Phrase("Preparing the sentence encoder", "正在准备句向量模型")


def prepared_folder(named: Path | None = None) -> Path:
    """Where the converted encoder is or will be. A named folder holds it, or else the model's original files."""
    if named and (named / GRAPH_FILE).is_file():
        return named
    # The rule of huggingface_hub.constants.HF_ASSETS_CACHE, whose import would slow every start.
    home = os.environ.get("HF_HOME") or Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache", "huggingface")
    assets = Path(os.environ.get("HF_ASSETS_CACHE") or Path(home, "assets")).expanduser()
    origin = f"-{zlib.crc32(os.fsencode(named.absolute())):08x}" if named else ""
    return assets / "archmate" / f"encoder-{FORMAT}{origin}"


def is_prepared(named: Path | None = None) -> bool:
    return (prepared_folder(named) / GRAPH_FILE).is_file()


def prepare(named: Path | None = None) -> Path:
    """The folder of the converted encoder, which appears whole or not at all."""
    folder = prepared_folder(named)
    if not is_prepared(named):
        sources = _files_in(named) if named else [_fetch(name) for name in SOURCE_FILES]
        try:
            _convert_once(sources, folder)
        except OSError as error:
            raise EncoderUnavailable(f"Cannot write the sentence encoder to {folder}: {error.strerror}.") from None
    return folder


def _files_in(folder: Path) -> list[Path]:
    if missing := [name for name in SOURCE_FILES if not (folder / name).is_file()]:
        raise EncoderUnavailable(f"The encoder folder {folder} lacks {', '.join(missing)} of {MODEL}.")
    return [folder / name for name in SOURCE_FILES]


def _convert_once(sources: list[Path], folder: Path) -> None:
    from filelock import FileLock

    from archmate.embedding.convert import convert

    emit(Progress(_PREPARING))
    folder.parent.mkdir(parents=True, exist_ok=True)
    draft = folder.with_name(f".{folder.name}.draft")
    with FileLock(folder.with_name(f".{folder.name}.lock")):
        if (folder / GRAPH_FILE).is_file():
            return
        try:
            draft.mkdir(exist_ok=True)
            convert(sources, draft)
            shutil.rmtree(folder, ignore_errors=True)
            draft.rename(folder)
        finally:
            shutil.rmtree(draft, ignore_errors=True)


def _fetch(name: str) -> Path:
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    import huggingface_hub as hub

    if isinstance(cached := hub.try_to_load_from_cache(MODEL, name, revision=REVISION), str):
        return Path(cached)

    def download(revision: str) -> Path:
        # The download retries for long, so one quick request first finds out whether the hub answers at all.
        hub.get_hf_file_metadata(hub.hf_hub_url(MODEL, name, revision=revision), token=False, timeout=_CONNECT_SECONDS)
        emit(Progress(_DOWNLOADING))
        return Path(hub.hf_hub_download(MODEL, name, revision=revision, token=False, tqdm_class=_progress_bar()))

    try:
        try:
            return download(REVISION)
        except hub.errors.HfHubHTTPError as error:
            if error.response.status_code not in (403, 404):
                raise
            return download("main")  # some mirrors serve nothing else
    except Exception as error:  # the hub's HTTP and storage clients share no base class
        cause = str(error).strip().partition("\n")[0].rstrip(".") or type(error).__name__
        raise EncoderUnavailable(f"Cannot download the sentence encoder: {cause}.") from None


def _progress_bar() -> Any:
    """A tqdm class that draws nothing and reports to this thread's listener, from whichever thread downloads."""
    from tqdm import tqdm

    context = copy_context()

    class Reporting(tqdm):  # type: ignore[type-arg]
        def display(self, msg: str | None = None, pos: int | None = None) -> None:
            if self.total:
                context.copy().run(emit, Progress(_DOWNLOADING, int(self.n), int(self.total)))

        def close(self) -> None:
            self.disable = True

    return Reporting
