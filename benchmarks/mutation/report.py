"""The text of reports/mutation.md."""

from scipy.stats import binomtest

from archsim import files
from benchmarks import sections
from benchmarks.mutation.mutants import MODELS, ROOT

TARGET = 0.9


def score(caught, count):
    """The share, with Wilson's 95% interval."""
    low, high = binomtest(caught, count).proportion_ci(method="wilson")
    return f"{caught / count:.1%} (95% interval {low:.1%} to {high:.1%})", low


def write(trials, method):
    caught = [trial for trial in trials if trial.caught]
    indirect = sum(not trial.needs_direct for trial in trials)
    (overall, low), (without, _) = score(len(caught), len(trials)), score(indirect, len(trials))
    if len(caught) / len(trials) < TARGET:
        verdict = "That misses"
    else:
        verdict = "The whole interval is above" if low >= TARGET else "The estimate, but not the whole interval, meets"
    files.write(
        sections.REPORTS / "mutation.md",
        f"""# Do the tests notice a fault in the models?

The tests catch **{overall}** of the small faults planted in the cost and timing models:
{len(caught)} of a random sample of {len(trials)}. {verdict} the target of {TARGET:.0%}.
Without the direct tests, which were written to raise this score, they catch {without}.

A *mutant* is the source with one such fault, as when `read_at + 2` becomes `read_at - 2`. It is *caught* if a test
then fails or hangs, and otherwise it *survives*. A *direct* test holds one part of a model to a count made by hand,
or to Yosys's. A high score shows that a figure cannot change unnoticed. Whether the figures are right is the subject of
the [validation report](validation.md).

{_by_model(trials)}

Of the mutants that were caught, {sum(trial.caught.hung for trial in caught)} made a test hang.

## Method

{method}

## Survivors

Some change no result, so that no test could catch them. They count as survivors all the same.

{_survivors(trials)}
""",
    )


def _by_model(trials):
    groups = {model: [trial for trial in trials if trial.mutant.model == model] for model in MODELS} | {"All": trials}
    rows = [
        [model, len(own), sum(not trial.needs_direct for trial in own), sum(bool(trial.caught) for trial in own)]
        for model, own in groups.items()
    ]
    return sections.table(["Model", "Mutants", "Caught without direct tests", "Caught"], rows)


def _survivors(trials):
    survivors = sorted((trial.mutant for trial in trials if not trial.caught), key=lambda m: (m.path, m.start))
    rows = [
        [f"`{text}`".replace("|", "\\|") for text in (f"{m.path.relative_to(ROOT / 'archsim')}:{m.line}", *m.change)]
        for m in survivors
    ]
    return sections.table(["Place in `archsim/`", "Code", "Mutant"], rows, left=3)
