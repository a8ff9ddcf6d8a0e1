"""The pages, in a real browser."""

import base64
import io
import shutil

import matplotlib.image
import pytest
from matplotlib.colors import to_rgb

import archsim
from archsim.reporting.figures import PALETTE
from archsim.studies.explore import study_folder
from tests.reporting.cases import NAMES, SAMPLES, SMALL, WORKLOAD, shape

_TIPS = "[...document.querySelectorAll('.tip')].filter(tip => tip.offsetWidth).map(tip => tip.innerText)"


@pytest.fixture
def opened(browser, tmp_path):
    """Exports and opens a page, which must load nothing else and raise no complaint. Gives its text and figures."""

    def open_page(source):
        page = tmp_path / "page.html"
        archsim.report(source, out=page)
        browser.open(page)
        assert (browser.requests, browser.complaints) == ([page.as_uri()], [])
        assert browser.value("document.scripts.length") == 0
        assert browser.value("[...document.images].every(image => image.naturalWidth > 0)")
        assert browser.value("document.documentElement.scrollWidth <= innerWidth")
        return browser.value("document.body.textContent"), browser.value(
            "[...document.querySelectorAll('figure')].map(figure => figure.id)"
        )

    return open_page


def test_a_request_or_an_error_would_be_seen(browser, tmp_path):
    (tmp_path / "bad.html").write_text('<img src="missing.png"><script>nothing()</script>')
    browser.open(tmp_path / "bad.html")
    assert (tmp_path / "missing.png").as_uri() in browser.requests
    assert "nothing is not defined" in str(browser.complaints)


@pytest.mark.slow
def test_a_run_whose_data_has_gone(opened, browser, table, tmp_path):
    data = shutil.copy(table, tmp_path / table.name)
    archsim.simulate(workload=data, overrides=SMALL, out=tmp_path)
    data.unlink()
    text, figures = opened(tmp_path)
    diagrams, energies = ([f"{name}-train", f"{name}-retrain", name] for name in ("diagram", "stage-energy"))
    assert figures == ["confusion", "learning", *diagrams, "energy", *energies, "utilization", "stalls", "timeline"]
    assert browser.value("document.title") == f"lookhd on {WORKLOAD}, kc705"
    assert set(NAMES) <= set(browser.value("[...document.querySelectorAll('td')].map(cell => cell.textContent)"))
    assert all(name in browser.value("document.querySelector('ul').innerText") for name in NAMES[:3])
    assert all(words in text for words in ("majority class", "chip boundary", "the generated RTL"))
    for width, rows in ((360, 6), (1100, 2)):
        browser.call("Emulation.setDeviceMetricsOverride", width=width, height=900, deviceScaleFactor=1, mobile=False)
        boxes = browser.value("[...document.querySelectorAll('.beside')].map(e => e.getBoundingClientRect().toJSON())")
        assert len({box["top"] for box in boxes}) == rows
        assert all(box["width"] > 290 and box["right"] <= width for box in boxes)
        assert browser.value("document.documentElement.scrollWidth <= innerWidth")


def test_a_shape_that_does_not_fit_a_processor(opened, tmp_path):
    keys = {"algorithm.hidden": 4000, "algorithm.epochs": 0}
    run = archsim.simulate(workload=shape(tmp_path, 600), algorithm="mlp", platform="cortex-m4", overrides=keys)
    text, figures = opened(run)
    assert figures == ["energy", "kernel-energy-train", "kernel-energy", "kernels"]
    assert all(words in text for words in ("Does not fit: inference needs", "The accuracy is unknown"))
    assert "RTL" not in text


def test_a_comparison(opened, comparison):
    text, figures = opened(comparison)
    assert figures == ["comparison", "power", "bars"]
    assert all(words in text for words in (WORKLOAD, "a ratio to linear@cortex-a53", "chip boundary"))


def test_each_point_of_a_front_lies_on_its_mark_and_shows_its_configuration(opened, browser):
    study = study_folder.load(SAMPLES / "exploration-v1")
    study = study.model_copy(update={"workload": WORKLOAD})
    text, figures = opened(study)
    assert (figures, WORKLOAD in text, browser.value(_TIPS)) == (["front", "hypervolume", "importance"], True, [])
    assert browser.value("document.querySelectorAll('.point').length") == len(study.front) > 1
    for index, point in enumerate(study.front):
        browser.point_at(".point", index)
        (tip,) = browser.value(_TIPS)
        assert tip.startswith(f"Trial {point.trial}: lookhd")
        assert all(f"{key}\n{value}" in tip for key, value in point.settings.items())
        box = browser.value(f"document.querySelectorAll('.point')[{index}].getBoundingClientRect().toJSON()")
        clip = {"x": box["x"] + 2, "y": box["y"] + browser.value("scrollY") + 2, "width": 10, "height": 10, "scale": 1}
        shot = base64.b64decode(browser.call("Page.captureScreenshot", clip=clip)["data"])
        pixels = matplotlib.image.imread(io.BytesIO(shot))[..., :3]
        assert (abs(pixels - to_rgb(PALETTE[0])).max(axis=2) < 0.2).sum() > 12


def test_a_figure_that_cannot_be_drawn_leaves_the_rest_of_the_page(result, monkeypatch):
    monkeypatch.setattr("archsim.reporting.page.for_browser", lambda _: b"")
    monkeypatch.setattr("archsim.run.replay._traces", lambda *_: ())
    page = archsim.report(result, format="html")
    assert "No timeline figure. The cycles of inference cannot be replayed" in page
    assert 'id="stalls"' in page
