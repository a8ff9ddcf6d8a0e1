"""The papers' comparisons of inference, with the input that they leave out."""

from dataclasses import replace

from archsim.papers import published
from archsim.papers.bench import Bench, Change
from archsim.papers.experiments import EXPERIMENTS
from archsim.papers.trainings import Trainings
from archsim.papers.verdict import judge
from benchmarks import sections

HEADING = "The papers' comparisons with the input charged"
COMPARISONS = {
    "LookHD over the baseline, on the FPGA": ("lookhd-fig14", "inference.kc705"),
    "LookHD over the baseline, on the CPU": ("lookhd-fig14", "inference.cortex-a53"),
    "LookHD on the FPGA over LookHD on the CPU": ("lookhd-fig14", "platforms"),
    "The baseline on the GPU over that on the CPU": ("lookhd-table3", "inference.gtx1080"),
    "The baseline on the FPGA over that on the CPU": ("lookhd-table3", "inference.kc705"),
    "LookHD on the FPGA over the baseline on the CPU": ("lookhd-table3", "inference.0"),
    "LookHD on the FPGA over the baseline on the GPU": ("lookhd-table3", "inference.over-gpu"),
    "LookHD over an MLP, on the FPGA": ("lookhd-table4", "inference.mean"),
    "ManiHD over an MLP, on the FPGA": ("manihd-fig6", "inference.mlp"),
    "ManiHD over the baseline, on the FPGA": ("manihd-fig6", "inference.hdc"),
}
"""Each with its experiment, and the beginning of its two claims' keys."""


def section():
    bench, rows, changed = Bench(Trainings()), [], 0
    for title, (experiment, key) in COMPARISONS.items():
        claims = {claim.key: claim for claim in EXPERIMENTS[experiment].claims()}
        for measure in ("speed", "energy"):
            claim, claimed = claims[f"{key}.{measure}"], published.values(experiment)[f"{key}.{measure}"]
            figures = [claim.measure(replace(bench, change=Change(parallel=True, charged=c))) for c in (False, True)]
            verdicts = dict.fromkeys(judge(claim.kind, claimed, figure) for figure in figures)
            changed += len(verdicts) > 1
            values = map(claim.kind.show, (claimed, *(figure.value for figure in figures)))
            rows.append([title, measure, ", then ".join(verdicts), *values])
    lead = (
        "Neither paper counts what brings the queries, so [their reproduction](reproduction.md) does not. "
        "Here each platform takes its queries over its default link: PCIe for the FPGA and the GPU, and Ethernet for "
        "the CPU. All else is as in the reproduction, with `lookhd-parallel` for LookHD on the FPGA. "
        "A figure says how many times better the first is at inference.\n\n"
        f"Charging the input changes the verdict on **{changed} of {len(rows)}** figures "
        "that the papers give for inference."
    )
    columns = ["Comparison", "In", "Verdict", "Published", "Input free", "Input charged"]
    return f"## {HEADING}\n\n{lead}\n\n{sections.table(columns, rows, left=3)}"
