"""Settings from a preset or a TOML file, with the command line's flags on top."""

import tomllib
from collections.abc import Mapping
from importlib.resources import files
from pathlib import Path
from typing import Any, cast

from conf.errors import UserError, suggest
from conf.schema import Section, Settings

PRESETS = files("conf") / "presets"
SECTIONS: dict[str, type[Section]] = {
    name: cast(type[Section], field.annotation)
    for name, field in Settings.model_fields.items()
    if name not in ("models", "folder")
}


def load_settings(config: str = "", flags: Mapping[str, Mapping[str, Any]] | None = None) -> Settings:
    """`config` is a preset or a file, and `flags` maps a section to the settings that win over it.

    Paths in the file start from its folder, and paths in flags from the working folder.
    """
    tables = _read(config) if config else {}
    folder = Path(config).expanduser().absolute().parent if config else Path.cwd()
    sections: dict[str, Any] = {}
    for name, section in SECTIONS.items():
        from_file = section.parse(tables.get(name, {}), name, folder)
        from_flags = section.parse((flags or {}).get(name, {}), name)
        sections[name] = from_file.model_copy(update=from_flags.model_dump(exclude_unset=True))
    return Settings(**sections, models=tables.get("models", {}), folder=folder)


def _read(config: str) -> dict[str, Any]:
    presets = [preset.name.removesuffix(".toml") for preset in PRESETS.iterdir()]
    path = PRESETS / f"{config}.toml" if config in presets else Path(config).expanduser()
    if not path.is_file():
        raise UserError(f"'{config}' is neither a settings file nor a preset. {suggest(config, presets)}")
    try:
        tables = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except UnicodeDecodeError:
        raise UserError(f"{config} is not UTF-8, which TOML requires. Save it as UTF-8.") from None
    except tomllib.TOMLDecodeError as error:
        raise UserError(f"{config} is not valid TOML: {error}.") from None
    preset = tables.pop("preset", "")
    if preset and preset not in presets:
        raise UserError(f"Unknown preset '{preset}' in {config}. {suggest(str(preset), presets)}")
    _check_tables(tables, config)
    return _overlay(_read(preset), tables) if preset else tables


def _check_tables(tables: Mapping[str, Any], config: str) -> None:
    for name, table in tables.items():
        if name not in (*SECTIONS, "models"):
            raise UserError(f"Unknown section '{name}' in {config}. {suggest(name, [*SECTIONS, 'models'])}")
        if not isinstance(table, dict):
            raise UserError(f"'{name}' in {config} must be a table: put its settings under [{name}].")
    for name, table in tables.get("models", {}).items():
        if not isinstance(table, dict):
            raise UserError(f"'models.{name}' in {config} must be a table, as in [models.cbow].")


def _overlay(base: Mapping[str, Any], top: Mapping[str, Any]) -> dict[str, Any]:
    return dict(base) | {
        key: _overlay(base.get(key, {}), value) if isinstance(value, dict) else value
        for key, value in top.items()
    }
