"""Makes reports/mutation.md: the share of bugs planted in the cost and timing models that the tests catch.

python -m benchmarks.mutation [--mutants N] [--seed N]
"""

import argparse
import os
import random
import sys
from dataclasses import dataclass

from benchmarks.checkout import last_commit
from benchmarks.mutation import report
from benchmarks.mutation.mutants import ROOT, Mutant, every_mutant
from benchmarks.mutation.runner import Catch, Runner, covering, with_tests

TESTS = ("fpga", "asic", "logic", "processor", "run", "cosim/test_agreement.py", "plugin/test_contract.py")
DIRECT = ("_by_hand.py", "test_flip_flops_are_exact")
"""The tests that were written to raise the score. The report also gives the score without them."""

SLOWEST_S, ALLOWANCE_S = 1, 2

METHOD = f"""`python -m benchmarks.mutation --mutants {{mutants}} --seed {{seed}}` made this report, from `archsim/` at
commit `{{commit}}`.

- **Code.** `benchmarks/mutation/mutants.py` lists the mutated files. They hold the FPGA's resources, cycles and energy,
  and a processor's work, time and energy. The hardware search, the clock model, the ASIC's area and energy, the loop
  counts in `targets/processor/code/`, and the power of a whole device are not mutated. Nor is the structure that the
  model shares with the RTL, apart from `ram.py`.
- **Mutants.** [mutmut](https://github.com/boxed/mutmut)'s operators make {{population:,}} mutants of these files. They
  add 1 to a number, swap an operator, a truth value or a keyword, drop a `not`, turn `+=` into `=`, or force one arm of
  a conditional expression. Its other operators, such as those that replace a value with `None`, are not used. Most of
  their mutants crash at once, which would inflate the score.
- **Sample.** The mutants are drawn at random. The direct tests were written to catch the survivors of other samples, of
  600 and 400, which overlap this one and so inflate the score. Many were written with the source in view, so they
  check its arithmetic but share its assumptions.
- **Tests.** Of {{collected}} tests of the models, {{used}} are used, and {{direct}} of those are direct. The rest need
  Yosys, Verilator or a data set, or take over {SLOWEST_S} s of CPU time. Each mutant runs the tests that reach its
  statement, cheapest first: up to {ALLOWANCE_S} s of the other tests, and then up to {ALLOWANCE_S} s of the direct
  ones. This leaves out most co-simulations, so both scores are lower bounds for the whole suite. The limits are in CPU
  time, and the scores vary a little with the machine's speed.
- **Controls.** Every test must first pass on the unchanged source. A test that catches a mutant is run again without
  the mutation, and must pass. No file is changed, as each mutant exists only in the memory of a forked process."""


@dataclass(frozen=True)
class Trial:
    mutant: Mutant
    caught: Catch | None
    needs_direct: bool


def measure(items, options, commit):
    mutants = every_mutant()
    runner = Runner(items)
    tests = runner.profile(list(items), {mutant.path for mutant in mutants}, SLOWEST_S)
    direct = [test for test in tests if any(word in test.name for word in DIRECT)]
    others, trials = [test for test in tests if test not in direct], []
    for mutant in random.Random(options.seed).sample(mutants, min(options.mutants, len(mutants))):
        first = runner.catch(mutant, covering(mutant, others, ALLOWANCE_S))
        caught = first or runner.catch(mutant, covering(mutant, direct, ALLOWANCE_S))
        trials.append(Trial(mutant, caught, needs_direct=not first))
        print(len(trials), mutant.path.name, mutant.line, caught.test if caught else "survived", file=sys.stderr)
    sizes = {"population": len(mutants), "collected": len(items), "used": len(tests), "direct": len(direct)}
    report.write(trials, METHOD.format(**sizes, **vars(options), commit=commit))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m benchmarks.mutation", description=__doc__)
    parser.add_argument("--mutants", type=int, default=400, help="the size of the sample")
    parser.add_argument("--seed", type=int, default=2)
    options = parser.parse_args()
    commit = last_commit()
    # Tests that need Yosys, Verilator or the data sets then skip.
    os.environ |= {"PATH": "", "ARCHSIM_DATA": ""}
    with_tests([ROOT / "tests" / name for name in TESTS], lambda items: measure(items, options, commit))
