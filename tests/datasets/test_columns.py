"""Which column is the label, and what becomes of the others."""

import numpy as np
import pandas as pd
import pytest

from archsim import InputError

N = 60


def frame(**columns):
    rng = np.random.default_rng(0)
    return pd.DataFrame({"a": rng.normal(size=N), "b": rng.normal(size=N)} | columns)


def cycle(*values):
    return [values[i % len(values)] for i in range(N)]


@pytest.fixture(params=["file", "memory"])
def table(request, read, write):
    """A DataFrame and its CSV file are treated alike."""
    return lambda data, **keys: read(write(data.to_csv(index=False)) if request.param == "file" else data, **keys)


def test_the_label_is_the_one_given_else_one_so_named_else_the_last(table):
    data = frame(Class=cycle("p", "q"), size=cycle(1, 2, 3))
    assert table(data).class_names == ("p", "q")
    assert table(data, label="SIZE").class_names == table(data, label=4).class_names == ("1", "2", "3")
    last = table(data.rename(columns={"Class": "other"}))
    assert last.class_names == ("1", "2", "3")
    assert "the label is column 'size' (the last" in last.notes[0]


def test_an_axis_named_y_is_no_label(table):
    assert table(frame(x=cycle(1, 2), y=cycle(3, 4, 5), z=cycle(6, 7), pose=cycle("u", "v"))).class_names == ("u", "v")
    assert table(frame(y=cycle(3, 4, 5), c=cycle(1, 2))).class_names == ("3", "4", "5")


@pytest.mark.parametrize(
    ("columns", "keys", "cause"),
    [
        ({"label": cycle(0, 1), "target": cycle(1, 0)}, {}, "each named like a label"),
        ({}, {}, "column 'b': the label is .* cannot be a fraction; choose the label column"),
        ({"name": [f"n{i}" for i in range(N)]}, {}, "60 distinct labels in 60 rows.*column 'name'"),
        ({"label": cycle("same")}, {}, "1 distinct label"),
        ({"kind": cycle(0, 1)}, {"label": "knid"}, "no column 'knid'; did you mean kind"),
        ({"kind": cycle(0, 1)}, {"drop": "a,b"}, "no feature columns"),
    ],
)
def test_refusals(table, columns, keys, cause):
    with pytest.raises(InputError, match=cause):
        table(frame(**columns), **keys)


@pytest.mark.parametrize(
    "names",
    [("-1", "2", "10"), ("007", "01", "1"), ("-", "+", "None"), ("50%_a", "<script>", "=1+1"), ("FALSE", "TRUE")],
)
def test_labels_keep_their_names(table, names):
    assert set(table(frame(label=cycle(*names))).class_names) == set(names)


def test_spellings_of_one_word_are_one_class_unless_they_are_short_or_declared_text(table):
    data = frame(label=cycle("yes", "no", "yes", "Yes", "YES.", "no"))
    assert table(data).class_names == ("no", "yes")
    assert table(data, text="label").class_names == ("YES.", "Yes", "no", "yes")
    assert table(frame(label=cycle("a", "A", "Co", "CO"))).class_names == ("A", "CO", "Co", "a")


def test_numbered_classes_are_in_the_order_of_their_values(table):
    assert table(frame(label=cycle(10.0, -1.0, 2.0))).class_names == ("-1", "2", "10")


def test_rows_without_a_label_are_left_out_unless_the_label_is_declared_text(table, rows):
    data = frame(label=cycle("EU", "NA", "AS", None))
    dataset = table(data)
    assert (dataset.class_names, len(rows(dataset))) == (("AS", "EU"), 30)
    assert any("left out 30 rows without a label" in note for note in dataset.notes)
    assert table(data, text="label").class_names == ("AS", "EU", "NA")


def test_ids_dates_and_free_text_are_dropped_and_named(table):
    data = frame(
        patient_id=cycle(5, 9, 7),
        counter=range(N),
        day=pd.date_range("2024-01-01", periods=N),
        timestamp=np.arange(N) * 60,
        remark=[f"see {i}th note" for i in range(N)],
        nothing=np.nan,
        Id=cycle(0.5, 0.25),  # a drain current
        label=cycle(0, 1),
    )
    dataset = table(data)
    assert list(dataset.coding.numbers) == ["a", "b", "Id"]
    (note,) = (note for note in dataset.notes if note.startswith("dropped 6 columns"))
    for words in ("'patient_id' (an ID)", "'counter' (row numbers)", "'day' (dates)", "'remark' (text", "(empty)"):
        assert words in note
    assert list(table(data, keep="counter", drop="a").coding.numbers) == ["b", "counter", "Id"]


def test_text_becomes_one_feature_for_each_value(table, rows):
    dataset = table(pd.DataFrame({"colour": cycle("red", "Red ", "blue", "green"), "label": cycle("p", "p", "q", "q")}))
    assert dataset.coding.categories == {"colour": ("blue", "green", "red")}
    assert set(rows(dataset)) == {(0, 0, 1, "p"), (1, 0, 0, "q"), (0, 1, 0, "q")}


def test_a_mostly_numeric_column_can_be_declared_text(table):
    data = frame(doors=cycle("2", "3", "4", "5more"), label=cycle(0, 1, 2))
    with pytest.raises(InputError, match=r"'5more' is not a number.*workload\.text"):
        table(data)
    assert table(data, text="doors").coding.categories == {"doors": ("2", "3", "4", "5more")}


def test_fills_and_categories_come_from_the_training_rows_alone(table):
    """By time, rows 0 to 42 train. The later ones have far larger values, and a colour of their own."""
    size = np.where(np.arange(N) < 43, np.arange(N), 1000.0)
    size[[0, 1, N - 1]] = np.nan
    colour = [("red", "blue")[i % 2] if i < 43 else "green" for i in range(N)]
    dataset = table(pd.DataFrame({"size": size, "colour": colour, "label": cycle(0, 1, 2)}), time="row")
    assert dataset.coding.numbers == {"size": 22}  # of 2 to 42
    assert dataset.test.x[-1].tolist() == [22, 0, 0]
    assert any("3 missing values filled with the training median" in note for note in dataset.notes)
    assert any("17 values of column 'colour' not seen in training" in note for note in dataset.notes)


def test_unseen_values_of_several_columns_share_one_note(table):
    late = [("red", "blue")[i % 2] if i < 43 else "green" for i in range(N)]
    dataset = table(pd.DataFrame({"hat": late, "coat": late, "label": cycle(0, 1, 2)}), time="row")
    (note,) = (note for note in dataset.notes if "not seen in training" in note)
    assert note.startswith("34 values of columns 'hat', 'coat' not seen")


def test_constant_columns_rare_classes_near_spellings_and_leaks_are_pointed_out(table):
    labels = [*cycle("cat", "dog")[:-1], "dOg"]
    copy = [{"cat": "k", "dog": "l", "dOg": "m"}[label] for label in labels]
    dataset = table(frame(flat=7, copy=copy, label=labels))
    notes = " | ".join(dataset.notes)
    assert "flat" in dataset.coding.numbers
    for words in (
        "column 'flat' is constant",
        "barely tested: 'dOg' (1)",
        "'dOg' and 'dog'",
        "'copy' almost determines the label",
    ):
        assert words in notes


def test_pandas_own_types(read, rows):
    data = pd.DataFrame(
        {
            "count": pd.array(cycle(1, None, 1, 3), "Int64"),
            "on": pd.array(cycle(True, False, True, None), "boolean"),
            "colour": pd.Categorical(cycle("red", "blue", None, "red")),
            "label": pd.array(cycle("p", "q", "p", "q"), "string"),
        }
    )
    assert set(rows(read(data))) == {(1, 1, 0, 1, "p"), (1, 0, 1, 0, "q"), (1, 1, 0, 0, "p"), (3, 1, 0, 1, "q")}
