"""ARFF, KEEL and `.ts` files, whose rows are written out by hand beside them."""

import gzip

import pytest

from archsim import InputError
from archsim.datasets import source, tables

HEAD = "@relation r\n@attribute a numeric\n@attribute b real\n@attribute class {p,q}\n@data\n"
ROWS = sorted([(0.1, 2, "p"), (0, -3, "q")] * 6)
SERIES = "#about\n@problemName x\n@classLabel true p q\n@data\n"
KEEL = "@relation r\n@attribute K{p, q}\n@attribute A real[0.0,1.0]\n@attribute B integer [-3, 2]\n"
KEEL += "@inputs A, B\n@outputs K\n@data\n"
BAG = "@relation r\n@attribute s relational\n@attribute t numeric\n@end s\n@attribute class {p,q}\n@data\n"

SAME = {
    "plain.arff": (HEAD, "0.1,2,p\n0,-3,q\n"),
    "spaces.arff": (HEAD.replace(" ", " \t ").replace("p,q", " p ,  q "), " 0.1 , 2 , p \n0\t-3 q\n"),
    "quotes.arff": (HEAD.replace(" a ", " 'it\\'s, a' ").replace("p,q", "'p',\"q\""), "'0.1',2,\"p\"\n0,-3,'q'\n"),
    "comments.arff": ("% é\n" + HEAD.replace("real", "REAL % mm"), "0.1,2,p % first\n%\n\n0,-3,q\n"),
    "long declaration.arff": (HEAD.replace("p,q", "p,\n  q"), "0.1,2,p\n0,-3,q\n"),
    "sparse.arff": (HEAD, "{0 0.1, 1 2}\n{1 -3,2 'q'}\n"),
    "weights.arff": (HEAD, "0.1,2,p,{5}\n{1 -3, 2 q}, {0.5}\n"),
    "relational.arff": (BAG, "'0.1\\n2',p\n\"0\\n-3\",q\n"),
    "keel.dat": (KEEL, "p, 0.1, 2\nq, 0, -3\nunlabeled, 1, 1\n"),
    "one channel.ts": (SERIES, "0.1,2:p\n0,-3:q\n"),
    "two channels.ts": (SERIES, "0.1:2:p\n0:-3:q\n"),
    "stamps.ts": (SERIES, "(2024-01-01 10:00:00,0.1),(2024-01-01 10:01:00,2):p\n(0,0),(1,-3):q\n"),
}


@pytest.mark.parametrize("name", SAME)
def test_every_spelling_gives_the_same_rows(read, rows, write, name):
    head, body = SAME[name]
    assert rows(read(write(head + body * 6, name))) == ROWS
    from_windows = ("\ufeff" + head + body * 6).replace("\n", "\r\n").encode()
    assert rows(read(write(gzip.compress(from_windows), name.upper() + ".gz"))) == ROWS


def test_text_of_every_type(read, write):
    head = "@relation r\n@attribute doors {2,3,5more}\n@attribute größe {'très, grand',light blue,10%}\n"
    head += '@attribute note string\n@attribute grade {1,2}\n@attribute seen date "dd/MM/yyyy"\n'
    head += "@attribute class {0.5,猫}\n@data\n"
    body = "2,'très, grand','a \\'b\\'',1,01/02/2024,0.5\n3,light blue,c,2,02/01/2024,猫\n5more,10%,c,?,?,猫\n"
    dataset = read(write(head + body * 9, "d.arff"))
    assert dataset.class_names == ("0.5", "猫")
    assert list(dataset.coding.numbers) == ["grade"]
    assert dataset.coding.categories == {
        "doors": ("2", "3", "5more"),
        "größe": ("10%", "light blue", "très, grand"),
        "note": ("a 'b'", "c"),
    }


def test_a_declared_pattern_orders_dates_that_are_otherwise_ambiguous(read, write):
    head = HEAD.replace("b real", "b date 'dd/MM/yyyy'")
    body = "".join(f"{month % 5},{13 - month:02}/{month:02}/2024,{k}\n" for month in range(1, 11) for k in "pq")
    assert sorted(read(write(head + body, "d.arff"), time="b").test.x[:, 0]) == [0, 0, 4, 4]


@pytest.mark.parametrize(
    ("name", "text"), [("d.dat", KEEL + "p,<null>,2\nq,7,1\n"), ("d.ts", SERIES + "?,2:p\n7,1:q\n")]
)
def test_missing_values_are_filled(read, rows, write, name, text):
    head, _, body = text.partition("@data\n")
    assert set(rows(read(write(f"{head}@data\n{body * 6}", name)))) == {(7, 2, "p"), (7, 1, "q")}


def test_another_output_is_no_feature(read, write):
    dataset = read(write(KEEL.replace("@outputs K", "@outputs B, K") + "p,0.1,2\nq,0,-3\n" * 6, "d.dat"))
    assert (dataset.class_names, list(dataset.coding.numbers)) == (("p", "q"), ["A"])


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("d.arff", HEAD, "no rows below a line @data"),
        ("d.arff", "a,b\n1,2\n", "no rows below a line @data"),
        ("d.arff", HEAD + "1,2,p\n1,q\n", "line 7 has 2 values for 3 attributes"),
        ("d.arff", HEAD + "1,2,p\n1,2,r\n", "line 7: 'r' is not declared for 'class'"),
        ("d.arff", HEAD + "1,2,p\n" * 5 + "1,x,q\n", "line 11, column 'b': 'x' is not a number"),
        ("d.arff", HEAD + "{0 1, 3 2}\n", "no attribute 3"),
        ("d.arff", HEAD + "{0 1, 1\n", "line 6 is not a sparse row"),
        ("d.arff", BAG + "'1\\n2',p\n'1',q\n", "differ in length: line 8"),
        ("d.dat", KEEL.replace("real", "interval") + "p,1,1\n", "type of 'A' is 'interval'"),
        ("d.ts", SERIES + "1,2:p\n1,2,3:q\n", "differ in length: line 6"),
        ("d.ts", SERIES + "1,2:3:p\n1:2,3:q\n", "differ in length: line 6"),
        ("d.ts", SERIES + "1,x:p\n", "line 5.*'x'"),
        ("d.ts", "@targetLabel true\n@data\n1,2:0.5\n", "regression"),
        ("d.ts", "@classLabel false\n@data\n1,2\n", "holds no labels"),
    ],
    ids=lambda value: value[-30:],
)
def test_refusals(read, write, name, text, cause):
    with pytest.raises(InputError, match=cause):
        read(write(text, name))


@pytest.mark.parametrize(("name", "text"), [("d.arff", HEAD + "{}\n" * 50), ("d.ts", SERIES + "1,2:p\n" * 50)])
def test_the_size_is_judged_from_the_first_row(read, write, monkeypatch, name, text):
    monkeypatch.setattr(source, "MAX_ARRAY_BYTES", 99 * 8)
    monkeypatch.setattr(tables, "columns", None)
    with pytest.raises(InputError, match="holds 100 values"):
        read(write(text, name))
