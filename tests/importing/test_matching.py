import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import archsim
from archsim import InputError

NAMES = np.array(["ant", "bee", "cat", "dog"])


@pytest.fixture
def frame(rows):
    return pd.DataFrame(rows[0] * 10.0 ** np.arange(6), columns=list("abcdef")).assign(label=NAMES[rows[1]])


def fitted(x, y):
    return make_pipeline(StandardScaler(), LogisticRegression()).fit(x, y)


@pytest.mark.parametrize("columns", ["fedcba", "cab", "df"])
def test_columns_are_found_by_name(columns, frame, imported, agreement, tmp_path):
    model = fitted(frame[list(columns)], frame.label)
    result = imported(model, frame, out=tmp_path)
    assert agreement(tmp_path, frame, model.predict(frame[list(columns)])) >= 0.99
    assert result.data.used == (sorted(columns) if len(columns) < 6 else None)


def test_text_is_matched_with_its_dummies(frame, imported, agreement):
    frame = frame.assign(colour=np.where(frame.label < "c", "Red", "Blue")[np.arange(500) // 3])
    dummies = pd.get_dummies(frame.drop(columns="label"))
    model = fitted(dummies, frame.label)
    assert agreement(imported(model, frame), frame, model.predict(dummies)) >= 0.99
    with pytest.raises(InputError, match="'colour' holds text"):
        imported(fitted(dummies.to_numpy(float), frame.label), frame)


def test_a_column_that_archsim_drops_can_be_kept(frame, imported):
    frame = frame.assign(id=np.arange(500))
    model = fitted(frame.drop(columns="label"), frame.label)
    for each in (model, fitted(frame.drop(columns="label").to_numpy(), frame.label)):
        with pytest.raises(InputError, match=r"'id'.*workload\.keep"):
            imported(each, frame)
    assert imported(model, frame, {"workload.keep": "id"}).accuracy.agreement >= 0.99


def test_other_columns_are_refused(frame, rows, imported):
    model = fitted(frame.drop(columns="label"), frame.label)
    with pytest.raises(InputError, match="'c', which the workload lacks"):
        imported(model, frame.drop(columns="c"))
    with pytest.raises(InputError, match="takes 6 features, and the workload has 5"):
        imported(model, (rows[0][:, :5], frame.label))
    with pytest.raises(InputError, match="in the order in which it was fitted: 'b', 'a'"):
        imported(archsim.LookHDClassifier(dim=16, epochs=0).fit(frame[["b", "a"]], frame.label), frame)


def test_windows_are_the_rows_of_a_model_of_raw_samples(imported, agreement):
    take = np.arange(960) // 40
    noise = np.random.default_rng(0).normal(size=(960, 2))
    recording = pd.DataFrame(noise + take[:, None] % 2, columns=["ax", "ay"]).assign(take=take, label=take % 2)
    windows = recording[["ax", "ay"]].to_numpy().reshape(-1, 8)
    model = fitted(windows, recording.label[::4])
    result = imported(model, recording, {"workload": {"window": 4, "hop": 4, "recording": "take"}})
    assert agreement(result, recording, model.predict(windows)) >= 0.98


@pytest.mark.parametrize(
    ("own", "theirs"),
    [
        (["10", "2", "33", "4"], [10, 2, 33, 4]),
        ([0.0, 1.0, 2.0, 3.0], [0, 1, 2, 3]),
        (["ant", "Bee", "cat", "Dog"], NAMES),
        ([0, 1, 2, 3], NAMES),
        ([0, 1, 2, 3], [1, 2, 3, 4]),
        (NAMES, [0, 1, 2, 3]),
        ([True, False, True, False], [1, 0, 1, 0]),
    ],
)
def test_classes_in_another_order_or_spelling(own, theirs, rows, imported, agreement):
    own, theirs = np.array(own), np.array(theirs)
    model = fitted(rows[0], own[rows[1]])
    result = imported(model, (rows[0], theirs[rows[1]], rows[2], theirs[rows[3]]))
    spelt = dict(zip(own.tolist(), theirs.tolist(), strict=True))
    assert result.accuracy.original_test == model.score(rows[2], own[rows[3]])
    assert agreement(result, rows[2], [spelt[label] for label in model.predict(rows[2]).tolist()]) >= 0.99


def test_a_workload_may_lack_some_of_the_classes(frame, imported, agreement, tmp_path):
    model = fitted(frame.drop(columns="label"), frame.label)
    frame[frame.label != "bee"].to_csv(tmp_path / "some.csv", index=False)
    result = imported(model, tmp_path / "some.csv", out=tmp_path / "run")
    assert result.data.class_names == list(NAMES)
    assert agreement(result, frame, model.predict(frame.drop(columns="label"))) >= 0.98
    checked = archsim.verify(tmp_path / "run", platform="kc705", queries=2, simulator="amaranth")
    assert checked.ok and checked.real_rows


def test_classes_that_cannot_be_matched_are_refused(rows, imported):
    x, y = rows[:2]
    with pytest.raises(InputError, match="does not know the workload's class '3'"):
        imported(fitted(x[y < 3], y[y < 3]), (x, y))
    with pytest.raises(InputError, match="not the workload's in sorted order"):
        imported(fitted(x, y), (x, NAMES[::-1][y]))
