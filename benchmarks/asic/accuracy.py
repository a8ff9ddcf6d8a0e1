"""The report's section on the model's errors."""

from benchmarks import sections
from benchmarks.asic import errors

HEADING = "Against Yosys and OpenSTA"
FITTING = ("fit", "fit-chosen")
HELD_OUT = ("held-out", "held-out-chosen")
_TITLES = {"area": "Area", "clock": "Clock", "energy": "Energy", "leakage": "Leakage"}


def designs(names):
    return [design for name in names for design in errors.measured(name)]


def _row(title, own):
    found = errors.summary(own)
    return title, len(own), *(f"{median:.1%} ({worst:.0%})" for median, worst in found.values())


def _groups(held_out):
    yield "**All held out**", held_out
    yield "With random hardware keys", designs(HELD_OUT[:1])
    yield "With the hardware that archsim chose", designs(HELD_OUT[1:])
    for key in ("platform", "algorithm"):
        for name in dict.fromkeys(design.found[key] for design in held_out):
            yield f"`{name}`", [design for design in held_out if design.found[key] == name]
    yield "Without an SRAM macro", [design for design in held_out if not design.found["yosys"]["macros"]]
    yield "Used for fitting", designs(FITTING)


def in_range(held_out):
    """For each figure, the designs whose measured value lies within the range that a result gives."""

    def holds(design, figure):
        spread = design.design.platform.uncertainty
        factor = {"area": spread.area, "clock": spread.fmax, "energy": spread.cells, "leakage": spread.leakage}[figure]
        return 1 / factor <= 1 + design.errors()[figure] <= factor

    return {figure: sum(holds(design, figure) for design in held_out) for figure in errors.FIGURES}


def _worst(held_out):
    for figure, title in _TITLES.items():
        design = max(held_out, key=lambda each: abs(each.errors()[figure]))
        found = design.found
        line = (
            f"- {title}: {design.errors()[figure]:+.0%}, for the phase `{found['phase']}` of `{found['algorithm']}` "
            f"on `{found['platform']}` (seed {found['seed']})."
        )
        if figure == "clock":
            line += f" The netlist's slowest path consists of the cells `{found['path']['cells']}`."
        yield line


def _defaults():
    rows = [
        [
            *(f"`{design.found[key]}`" for key in ("algorithm", "platform")),
            f"{design.found['yosys']['ff']:,}",
            f"{design.tools['area']:.3g} mm²",
            *(f"{error:+.0%}" for error in design.errors().values()),
        ]
        for design in errors.measured("large")
    ]
    return sections.table(["Algorithm", "Platform", "Flip-flops", "Yosys's area", *_TITLES.values()], rows, left=2)


def section():
    held_out = designs(HELD_OUT)
    table = sections.table(["Designs", "Count", *_TITLES.values()], [_row(*group) for group in _groups(held_out)])
    inside = ", ".join(f"{count} for {figure}" for figure, count in in_range(held_out).items())
    worst = "\n".join(_worst(held_out))
    return f"""\
Each cell gives the median absolute error of the model, with the worst error in brackets. Area is compared with Yosys,
and the other columns with OpenSTA. No value includes the allowance for layout, and energy excludes leakage.

{table}

The worst errors are:

{worst}

The model overestimates the area most where a wide design has shallow tables wired in as constants. Synthesis shares
logic according to the tables' trained values, which the model does not see.

A result also gives an uncertainty range. Of the {len(held_out)} held-out designs, the number whose measured value lies
within that range is {inside}.

Both libraries share the same factors. The factors were fitted, and the form of the model was settled, on the designs
of the last row alone. Most designs have randomly drawn hardware keys. The others have the hardware that archsim chose,
because a search favours any design whose cost the model underestimates. The model and the tools take a macro's values
from the same library, so the designs without a macro are the harder test.

Every design whose errors guided the model counts as a fitting design. The held-out designs with chosen hardware were
measured after the factors were frozen. Their keys come from the same small ranges as those of the fitting designs, so
some of their stages resemble fitted ones.

All of these designs are small, but `archsim simulate` chooses much wider ones by default. The next table checks three
default designs of inference for `digits`, none of which set the model. It gives the model's signed error.

{_defaults()}

Still larger designs, data other than `digits`, plug-ins and training on the multiply-add array use the same factors,
but have not been checked.
"""
