"""Small reports in Vivado's layouts."""

TOP, PART = "archsim_inference", "xc7k325tffg900-2"
DATE = "Mon Mar  3 10:00:00 2025"


def report(command, title, body, top=TOP, device=PART, state="Routed", date=DATE, speed=None):
    fields = {"Tool Version": "Vivado v.2024.1 (lin64)", "Date": date, "Command": command, "Design": top}
    fields |= {"Device": device, "Speed File": speed, "Design State": state}
    header = "".join(f"| {key:<12} : {value}\n" for key, value in fields.items() if value)
    return f"Copyright\n{'-' * 60}\n{header}{'-' * 60}\n\n{title}\n\n{body}\n"


def flat(lut=4321, unit="Slice", command="report_utilization", **header):
    rows = {f"{unit} LUTs*": lut, "  LUT as Logic": lut - 70, "  LUT as Memory": 70, f"{unit} Registers": 5432}
    rows |= {"Block RAM Tile": 3.5, "  RAMB18": 1, "DSPs": 12}
    table = "".join(f"| {name:<16} | {used:>5} |     0 |    203800 |  1.00 |\n" for name, used in rows.items())
    return report(command, "Utilization Design Information", table, **header)


def hierarchical(**header):
    table = """1. Utilization by Hierarchy

+----------+--------+-------------+------------+---------+------+------+--------+--------+------+------------+
| Instance | Module |  Total LUTs | Logic LUTs | LUTRAMs | SRLs |  FFs | RAMB36 | RAMB18 | URAM | DSP Blocks |
+----------+--------+-------------+------------+---------+------+------+--------+--------+------+------------+
| whole    |  (top) | 4321(2.12%) |       4251 |      64 |    6 | 5432 |      3 |      1 |    9 |         12 |
|   (own)  |  (top) |   11(0.01%) |         11 |       0 |    0 |   22 |      0 |      0 |    0 |          0 |
+----------+--------+-------------+------------+---------+------+------+--------+--------+------+------------+"""
    return report("report_utilization -hierarchical", "Utilization Design Information", table, **header)


def timing(clocks=(("clk", 5.0, 1.0, 900),), verdict=None, net="routed", **header):
    """Each clock has a name, a period, a slack and its endpoints. With no slack, it has a pulse width alone."""

    def section(title, *lines):
        return f"{'-' * 60}\n| {title}\n| {'-' * len(title)}\n{'-' * 60}\n\n" + "\n".join(lines) + "\n\n"

    def row(name, _, slack, endpoints):
        setup = "" if slack is None else f"{slack:11.3f}      0.000        0 {endpoints:10}"
        return f"{name:<12}{setup:<42}      2.100      0.000        0 {endpoints:10}"

    body = section("Design Timing Summary", verdict or "All user specified timing constraints are met.")
    body += section("Clock Summary", *(f"{c[0]:<12} {{0.000 2.500}}  {c[1]:.3f}  {1000 / c[1]:.3f}" for c in clocks))
    heading = "Clock           WNS(ns)    TNS(ns)  Failing  Endpoints   WPWS(ns)   TPWS(ns)  Failing  Endpoints"
    body += section("Intra Clock Table", heading, *(row(*clock) for clock in clocks))
    body += section("Timing Details", f"    net (fo=3, {net})    0.412    1.000    a_net")
    header = {"device": "7k325t-ffg900", "speed": "-2  PRODUCTION 1.12"} | header
    return report("report_timing_summary", "Timing Summary Report", body, **header)


def power(watts="1.234", **header):
    body = f"| Total On-Chip Power (W)  | {watts} |\n| Dynamic (W)              | 0.500 |\n| DSPs | 0.020 |"
    return report("report_power", "Power Report", body, **{"state": "routed"} | header)


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return folder


def whole(**header):
    """What vivado.tcl writes."""
    return {"utilization.rpt": hierarchical(**header), "timing.rpt": timing(**header), "power.rpt": power(**header)}
