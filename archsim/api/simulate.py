"""`archsim.simulate`."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from archsim.evaluate import functional, run_folder
from archsim.evaluate.configuration import chosen, evaluate
from archsim.evaluate.pins import configured
from archsim.evaluate.yardstick import shortfall
from archsim.schema.result import Result
from archsim.storage.outputs import claim


def simulate(
    config: str | Path | None = None,
    *,
    workload: Any = None,
    algorithm: str | Path | None = None,
    platform: str | Path | None = None,
    overrides: Mapping[str, Any] | None = None,
    out: str | Path | None = None,
    force: bool = False,
) -> Result:
    """Train, test and cost one configuration.

    `workload`, `algorithm` and `platform` are built-in names or paths, and replace those of the
    `config` file. `workload` may also be a DataFrame, `(x, y)` or `(x_train, y_train, x_test, y_test)`.
    `overrides` maps dotted keys, such as "algorithm.dim", to values. With `out`, the run and its
    trained model are saved in that folder. `force` allows replacing files there that archsim did not write.
    """
    resolved = configured(config, workload=workload, algorithm=algorithm, platform=platform, overrides=overrides)
    names = run_folder.RESULT_FILE, run_folder.CONFIG_FILE, run_folder.MODEL_FILE
    design = chosen(resolved)
    with claim(out, "simulate", names, run_folder.design_inputs(design, config), force) as output:
        result = evaluate(resolved, uncompressed=True)
        plain = not (resolved.algorithm.chooses or resolved.algorithm.bit_error_rate)
        if plain and (note := shortfall(functional.run(design.workload, design.algorithm))):
            result = result.model_copy(update={"notes": [*result.notes, note]})
        if output:
            output.save(run_folder.documents(result, functional.model(design.workload, design.algorithm)))
    return result
