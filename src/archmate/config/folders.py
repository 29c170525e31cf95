"""Where settings, caches and stored data live. `ARCHMATE_HOME` moves all three."""

import os
from pathlib import Path


def config_folder() -> Path:
    return _folder("user_config_path", "")


def cache_folder() -> Path:
    """Everything in here can be deleted at any time."""
    return _folder("user_cache_path", "cache")


def data_folder() -> Path:
    return _folder("user_data_path", "data")


def _folder(platform_folder: str, under_home: str) -> Path:
    if home := os.environ.get("ARCHMATE_HOME"):
        return Path(home).expanduser().absolute() / under_home
    import platformdirs

    return Path(getattr(platformdirs, platform_folder)("archmate", appauthor=False))
