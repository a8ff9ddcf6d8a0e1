"""Turning a config file, names and `--set` overrides into one validated `Config`."""

import contextlib
import copy
import os
import tomllib
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

import tomli_w
from pydantic import BaseModel

from archsim import algorithms, files
from archsim.algorithms import registry
from archsim.algorithms.auto import Auto
from archsim.errors import InputError, UnknownKey, nearest
from archsim.migrations import runs as migrations
from archsim.migrations import whole_device
from archsim.migrations.chain import upgraded
from archsim.plugin.algorithm import Algorithm
from archsim.run import lookup, own_library, peripherals
from archsim.run.settings import Config
from archsim.run.storage import manifest, swap
from archsim.schema.base import PHASES, validate
from archsim.schema.config import CONFIG_VERSION, Chosen, Simulation
from archsim.schema.device import NO_INPUT, RUNNING
from archsim.schema.hardware import HardwareTable
from archsim.schema.peripherals import PERIPHERALS, Radio, Sensor
from archsim.schema.platform import KINDS
from archsim.schema.usage import Usage
from archsim.schema.workload import IN_MEMORY, PATH_KEYS, Held, MemoryWorkload, Workload

Table = dict[str, Any]
DEFAULTS = {"workload": "digits", "algorithm": algorithms.DEFAULT, "platform": "kc705"}
SECTIONS = (*DEFAULTS, "hardware", "simulation", "usage", *PERIPHERALS)
TYPE_KEYS = {"algorithm": "family", "platform": "kind"}
RESULT_FILE = "result.json"
DATA_HINT = "data goes after -w, or in Python as workload="
IMPORT_AGAIN = "import it again with archsim.simulate(algorithm=fitted, workload=...)"

_IMPORTED_FAMILY = "imported-"
"""The prefix of the families of imported models, which are never trained."""

_FOLLOWS = {"window": "encode_window", "encoder": "table_memory"}
"""For a hardware key, the dependent key whose fixed value is dropped when the first key is set."""

_OTHER_CELLS = (*PATH_KEYS, "separator", "decimal", "header", "label", "pattern")
"""The workload keys that change which cells are read. Setting one drops a saved config's fingerprint."""

_OF_A_RATE = ("usage.idle", "usage.max_latency_s")
_OF_A_BATTERY = ("sensor.", "radio.", "usage.converter")

T = TypeVar("T", bound=BaseModel)


def resolve(
    source: str | Path | Mapping[str, Table] | None = None,
    *,
    workload: Any = None,
    algorithm: str | Path | None = None,
    platform: str | Path | None = None,
    overrides: Mapping[str, Any] | None = None,
) -> Config:
    """Build a `Config` from these layers, weakest first: defaults, presets, `source`, the names given, `overrides`.

    `source` is a config file, or the tables of one. A `workload` that is neither a name nor a path is data in memory.
    """
    read: list[Path] = []
    notes: list[str] = []
    given = {"workload": workload, "algorithm": algorithm, "platform": platform}
    if source is None or isinstance(source, Mapping):
        tables = _tables(copy.deepcopy(dict(source or {})), None, read)
    else:
        path = files.path_of(source, "the config", DATA_HINT)
        tables = _tables(_read_config(path, read, notes), path, read)
    for section, name in given.items():
        if isinstance(name, str | os.PathLike):
            tables[section] = lookup.named(section, os.fspath(name), Path(), read)
        elif name is not None and section == "workload":
            # The saved config of a run on data in memory still has the keys that say how to read its columns.
            saved = tables[section] if tables[section].get("name") == IN_MEMORY else {}
            tables[section] = {**saved, "name": IN_MEMORY, "held": Held(name)}
        elif name is not None:
            hint = "; only archsim.simulate takes a fitted model" if section == "algorithm" else ""
            raise InputError(f"the {section} must be a name or a path, not {type(name).__name__}{hint}")
        elif not tables[section]:
            tables[section] = lookup.named(section, DEFAULTS[section], Path(), read)
    if platform is not None:
        notes += _drop_foreign_usage(tables, dotted(overrides or {}))
    typed = _file_asks_for_learning(tables, algorithm, dotted(overrides or {})) | dotted(overrides or {})
    config = _build(tables, typed, read)
    config = replace(config, files=tuple(read), notes=(*notes, *own_library.notes(config.platform)))
    for key, reason in (config.algorithm_keys.idle_keys() | _idle_at_the_front(config)).items():
        if f"algorithm.{key}" in dotted(overrides or {}):
            raise InputError(f"algorithm.{key} would change nothing {reason}")
    _refuse_without_a_rate(config, dotted(overrides or {}))
    return config


def _refuse_without_a_rate(config: Config, typed: Table) -> None:
    """Reject keys that only matter at a query rate, if there is no rate.

    A recording is exempt, because its rate is only known once it is read. If it has none, the result gets a note.
    """
    usage = config.usage
    if usage.queries_per_s or usage.default_queries_per_s or config.workload.window:
        return
    for key in typed:
        if key in _OF_A_RATE or (key.startswith(_OF_A_BATTERY) and not usage.battery):
            raise InputError(f"{key} would change nothing without usage.queries_per_s")


def _file_asks_for_learning(tables: dict[str, Table], algorithm: object, typed: Table) -> Table:
    """Return `usage.learning=device` as an override, if the file asks for it.

    In a saved config, the key only holds for the learning rule that the config names.
    """
    has_new_rule = algorithm is not None or typed.keys() & {"algorithm.learning_rule", "hardware.model"}
    if tables["usage"].get("learning") != "device" or ("chosen" in tables and has_new_rule):
        return {}
    return {"usage.learning": "device"}


def _drop_foreign_usage(tables: dict[str, Table], typed: Table) -> Iterator[str]:
    """Drop a file's input link and idle mode if the new platform lacks them, and yield a note for each."""
    platform = tables["platform"]
    for key, table, always in (("input", "inputs", NO_INPUT), ("idle", "waiting", RUNNING)):
        offered = list(own) if isinstance(own := platform.get(table), dict) else []
        if f"usage.{key}" not in typed and tables["usage"].get(key) not in (None, always, *offered):
            yield f"{platform['name']} has no usage.{key}={tables['usage'].pop(key)}, so that key is dropped"


def _idle_at_the_front(config: Config) -> dict[str, str]:
    if config.algorithm.statistics == "raw":
        return {"sample_bits": "as raw samples are the features; set algorithm.input_bits"}
    reason = "as the front end scales each statistic by its own range"
    return dict.fromkeys(("scaling", "outliers"), reason) if config.workload.window else {}


def override(config: Config, overrides: Mapping[str, Any]) -> Config:
    """Return a copy of `config` with some dotted keys changed. Any change makes archsim choose the hardware again."""
    tables = config.tables()
    if isinstance(config.workload, MemoryWorkload):
        tables["workload"]["held"] = config.workload.held
    read = list(config.files)
    return replace(_build(tables, overrides, read), files=tuple(read), notes=config.notes)


def with_imported(config: Config, algorithm: Algorithm, digest: str) -> Config:
    """Return `config` with an imported model in place of its algorithm."""
    bare = replace(config.unchosen(), preset_hardware=HardwareTable())
    return override(replace(bare, algorithm=algorithm, auto=None, imported=digest), {})


def to_toml(tables: Mapping[str, Table]) -> str:
    return tomli_w.dumps({"format_version": CONFIG_VERSION, **tables})


def parse_settings(settings: Iterable[str]) -> Table:
    """Parse the `KEY=VALUE` words of `--set`. A value is read as TOML if it is valid TOML, and otherwise as text."""
    parsed = {}
    for setting in settings:
        key, equals, text = (part.strip() for part in setting.partition("="))
        if not (key and equals and text):
            raise InputError(f"--set takes KEY=VALUE, such as algorithm.dim=4000, not {setting!r}")
        try:
            parsed[key] = tomllib.loads(f"value = {text}")["value"]
        except tomllib.TOMLDecodeError:
            parsed[key] = text
    return parsed


def check_overrides(overrides: object) -> None:
    if not isinstance(overrides, Mapping):
        raise InputError(f"the overrides must be a dict of keys and values, not {type(overrides).__name__}")


def dotted(table: Mapping[str, Any], prefix: str = "") -> Table:
    """Flatten nested tables into dotted keys."""
    check_overrides(table)
    flat: Table = {}
    for key, value in table.items():
        flat |= dotted(value, f"{prefix}{key}.") if isinstance(value, Mapping) else {prefix + key: value}
    return flat


def read_argument(path: Path, *, may_be_imported: bool = False) -> Table:
    """Read the TOML file that is a command's first argument. Users often give their data there, so errors say so."""
    try:
        document = files.read_toml(path)
    except InputError:
        if path.suffix.lower() == ".toml":
            raise
        inside = ", and this folder holds no saved run" if path.is_dir() else ""
        raise InputError(f"cannot read {path} as TOML; {DATA_HINT}{inside}") from None
    if not may_be_imported:
        lookup.refuse_imported(document, path)
    return document


def _read_config(path: Path, read: list[Path], notes: list[str]) -> Table:
    """Read a config file, and migrate it to the current format.

    Here and in the functions below, each TOML file that is opened is appended to `read`.
    """
    swap.recover(path.parent)
    document = read_argument(path, may_be_imported=True)
    read.append(path)
    if "space" in document:
        raise InputError(f"{path} is a study, as it has a [space]; run it with explore")
    with contextlib.suppress(InputError):  # Most configs have no result beside them.
        document = migrations.without_stale_choice(document, files.read_json(path.with_name(RESULT_FILE)))
    notes += whole_device.notes(document)
    document = migrations.with_its_choice(document, lambda other: resolve(_tables(other, path, [])).digest())
    return upgraded(document, migrations.CONFIG, str(path))


def _tables(document: Table, path: Path | None, read: list[Path]) -> dict[str, Table]:
    """Return a table for each section of a document, with the presets that it names. `path` is the document's file."""
    tables: dict[str, Table] = {section: {} for section in SECTIONS}
    folder = path.parent if path else Path()
    for section, table in document.items():
        if section == "format_version":
            continue
        if section not in (*SECTIONS, "chosen"):
            raise InputError(f"{path}: unknown table [{section}]; {nearest(section, SECTIONS)}")
        if isinstance(table, str) and section in DEFAULTS:
            table = lookup.named(section, table, folder, read)
        elif isinstance(table, str) and section in PERIPHERALS:
            table = peripherals.named(section, table, folder, read)
        elif not isinstance(table, dict):
            raise InputError(f"{path}: {section} must be a table, written [{section}]")
        elif section in DEFAULTS:
            table = _completed(section, table, folder, read)
        elif section in PERIPHERALS and not peripherals.stands_alone(section, table):
            table = _changed(peripherals.named(section, table["name"], folder, read), table)
        elif section in PERIPHERALS:
            peripherals.check_name(section, table, path)
        tables[section] = manifest.relocated(table, path) if path and section == "workload" else table
    if "chosen" in tables and "chosen_for" not in tables["chosen"]:
        own = {section: tables[section] for section in SECTIONS if tables[section]}
        tables["chosen"]["chosen_for"] = resolve(own).digest()
    return tables


def _completed(section: str, table: Table, folder: Path, read: list[Path]) -> Table:
    """Return the whole table of a section. A table that names its own type is whole, and any other changes a preset."""
    if section == "workload":
        table = lookup.anchored(table, folder)
        if "path" in table or table.get("name") == IN_MEMORY:
            return {"name": lookup.name_of(Path(str(table.get("path")))), **table}
    has_liberty = section == "platform" and "liberty" in table
    if TYPE_KEYS.get(section, "features") in table or (has_liberty and "name" not in table):
        return lookup.whole(section, {"name": table.get("family", "custom"), **table}, folder)
    base = lookup.named(section, str(table.get("name", DEFAULTS[section])), folder, read)
    if has_liberty:
        table = dict(table)
        base = own_library.derived(base, table.pop("liberty"), folder)
    return _changed(base, table)


def _changed(base: Table, table: Table) -> Table:
    for key, value in dotted(table).items():
        if key != "name":
            _assign(base, key, value)
    return base


def _assign(table: Table, key: str, value: Any) -> None:
    *parents, leaf = key.split(".")
    for parent in parents:
        table = table.setdefault(parent, {})
        if not isinstance(table, dict):
            raise InputError(f"unknown key {key}: {parent} has no keys beneath it")
    table[leaf] = value


def _build(tables: dict[str, Table], overrides: Mapping[str, Any], read: list[Path]) -> Config:
    chosen = validate(Chosen, tables.pop("chosen"), "chosen") if "chosen" in tables else None
    imported = tables["algorithm"].pop("imported", None)
    if imported is not None and not (isinstance(imported, str) and imported):
        raise InputError(f"algorithm.imported cannot be {imported!r:.60}: it should be the digest that archsim wrote")
    overrides = dotted(overrides)
    for section in PERIPHERALS:
        if f"{section}.name" in overrides:
            name = overrides.pop(f"{section}.name")
            tables[section] = peripherals.renamed(section, tables.get(section, {}), name, read)
    # Shorter keys first, so that hardware.PHASE.KEY wins over hardware.KEY in whichever order they came.
    for key, value in sorted(overrides.items(), key=lambda item: item[0].count(".")):
        _apply(tables, key, value)
    preset = tables["algorithm"].pop("hardware", {})
    held = isinstance(tables["workload"].get("held"), Held)
    workload = validate(MemoryWorkload if held else Workload, lookup.anchored(tables["workload"], Path()), "workload")
    on_device = overrides.get("usage.learning") == "device"
    if on_device and tables["algorithm"].get("family") == "auto":
        tables["algorithm"].setdefault("learning_rule", "paper")
    asked = _algorithm(tables["algorithm"])
    auto, algorithm = (asked, asked.candidates()[0].algorithm(asked)) if isinstance(asked, Auto) else (None, asked)
    for key in ("statistics", "sample_bits"):
        if getattr(algorithm, key) != type(algorithm).model_fields[key].default and not workload.window:
            raise UnknownKey(f"algorithm.{key} is for recordings; set workload.window, the samples in a window")
    if imported or not algorithm.offers().device_learning:
        if on_device:
            raise InputError(f"only the host can run the learning rule of {algorithm.name}; set usage.learning=host")
        tables["usage"]["learning"] = "host"
    config = Config(
        workload=workload,
        algorithm=algorithm,
        auto=auto,
        imported=imported,
        platform=_typed("platform", KINDS, tables["platform"]),
        hardware=validate(HardwareTable, tables["hardware"], "hardware"),
        simulation=validate(Simulation, tables["simulation"], "simulation"),
        preset_hardware=validate(HardwareTable, preset, "algorithm.hardware"),
        usage=validate(Usage, tables["usage"], "usage"),
        sensor=validate(Sensor, tables.get("sensor", {}), "sensor"),
        radio=validate(Radio, tables.get("radio", {}), "radio"),
    )
    if config.is_constant and config.usage.learning == "device":
        if on_device:
            raise InputError("a model that is compiled into logic cannot learn on the device; set usage.learning=host")
        config = replace(config, usage=config.usage.model_copy(update={"learning": "host"}))
    _check_usage(config)
    if chosen and chosen.chosen_for == config.digest():
        return config.with_chosen(chosen.by_phase(), chosen.goal)
    return config


def _check_usage(config: Config) -> None:
    platform, usage = config.platform, config.usage
    for key, offered in (("input", [*platform.inputs, NO_INPUT]), ("idle", [RUNNING, *platform.waiting])):
        if (value := getattr(usage, key)) not in (None, *offered):
            raise UnknownKey(
                f"usage.{key} cannot be {value!r:.60} on {platform.name}; choose from {', '.join(offered)}"
            )


def _apply(tables: dict[str, Table], key: str, value: Any) -> None:
    section, _, rest = key.partition(".")
    if key in PERIPHERALS:
        raise InputError(f"unknown key {key}; did you mean {key}.name?")
    if section not in SECTIONS or not rest:
        known = [*dotted(tables), *(f"hardware.{name}" for name in HardwareTable.model_fields)]
        known += [f"simulation.{name}" for name in Simulation.model_fields]
        known += [f"usage.{name}" for name in Usage.model_fields]
        known += [f"{part}.{name}" for part, kind in PERIPHERALS.items() for name in kind.model_fields]
        same_leaf = [name for name in known if name.endswith("." + key.rpartition(".")[2])]
        hint = f"did you mean {same_leaf[0]}?" if same_leaf else nearest(key, known, SECTIONS)
        raise InputError(f"unknown key {key}; {hint}")
    if section in DEFAULTS and rest == "name":
        raise InputError(f"choose the {section} with --{section}, not by setting {key}")
    if key == "platform.liberty":
        tables["platform"] = own_library.derived(tables["platform"], value, Path())
        return
    if section == "workload" and rest in _OTHER_CELLS:
        tables["workload"].pop("fingerprint", None)
    if section == "hardware":
        # A key that is set for all phases must not be shadowed by the file's key for a single phase.
        for phase in PHASES:
            if isinstance(of_phase := tables["hardware"].get(phase), dict):
                of_phase.pop(rest, None)
                of_phase.pop(_FOLLOWS.get(rest), None)
    _assign(tables, key, value)


def _algorithm(table: Table) -> Algorithm | Auto:
    """Validate the `algorithm` table. Other algorithms are only imported if an error message needs them."""
    kinds: dict[str, type[Algorithm | Auto]] = {"auto": Auto}
    if isinstance(family := table.get("family"), str):
        own = kinds.get(family) or registry.load(family)
        if table.keys() <= own.model_fields.keys():
            return validate(own, table, "algorithm")
    others = {
        name: kind
        for name, kind in registry.loadable().items()
        if name == family or not name.startswith(_IMPORTED_FAMILY)
    }
    return _typed("algorithm", {**others, **kinds}, table)


def _typed(section: str, types: Mapping[str, type[T]], table: Table) -> T:
    key = TYPE_KEYS[section]
    if str(table.get(key)) not in types:
        problem = f"cannot be {table[key]!r}" if key in table else "is missing"
        raise InputError(f"{section}.{key} {problem}; choose from {', '.join(types)}")
    own = types[table[key]]
    for name in (name for name in table if name not in own.model_fields):
        if owners := [other for other, kind in types.items() if name in kind.model_fields]:
            listed = " and ".join(filter(None, [", ".join(owners[:-1]), owners[-1]]))
            raise UnknownKey(f"{section}.{name} is a key of {listed}, not of {table[key]}")
    return validate(own, table, section)
