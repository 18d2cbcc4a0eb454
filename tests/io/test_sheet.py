import csv
import io

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rfasym import InputError
from rfasym.io import sheet


def read(tmp_path, content, names=("size", "loss"), **options):
    path = tmp_path / "data.csv"
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return [
        column.tolist()
        for column in sheet.read_sheet(path, names, **options).numbers(names).values()
    ]


@pytest.mark.parametrize(
    "content",
    [
        "size,loss\n1000,0.5\n2000,0.25\n",
        "\ufeffSize , LOSS\r\n1000,0.5\r\n\r\n,\r\n2000,0.25",
        "size\tloss\r1000\t0,5\r2000\t0,25\r",
        "Loss by size, run 3\n\nsize;loss\n1.000;0,5\n2.000;0,25\n",
        'sep=,\nname,size,loss,\n"a, b","1,000",.5,\n"c\nd","2,000",2.5E-1,\n',
        'size,loss\n1 000,"0,5"\n2\u00a0000,"0,25"\n',
        "```\nrun,size,loss\na,１０００,0.5\nb,2000,0.25\nTotal,3000,0.75\n```\n",
        "| size | loss |\n|---|:--|\n| 1000 | 0.5 |\n| 2000 | 0.25 |\n",
        "# size loss\n1e3   0.5\n2e3   0.25\n",
        "size,loss\n1000,0.5\nsize,loss\n# a remark\n2000,0.25\n",
    ],
)
def test_as_people_save_it(content, tmp_path):
    assert read(tmp_path, content) == [[1000, 2000], [0.5, 0.25]]


@given(
    st.lists(
        st.tuples(st.floats(1e-9, 0.99), st.floats(-1e9, 1e9), st.text('ab,;"\n ', max_size=4)),
        min_size=1,
        max_size=5,
    ),
    st.sampled_from(",;\t"),
    st.sampled_from(".,"),
    st.sampled_from(["", "Results\n\n", "\ufeff"]),
)
def test_what_a_spreadsheet_writes_reads_back(tmp_path_factory, rows, delimiter, mark, top):
    text = io.StringIO()
    cells = [[f"{a:.17e}".replace(".", mark), repr(b).replace(".", mark), c] for a, b, c in rows]
    csv.writer(text, delimiter=delimiter).writerows([["size", "loss", "remark"], *cells])
    assert (
        read(tmp_path_factory.mktemp("sheet"), top + text.getvalue())
        == [list(c) for c in zip(*rows, strict=True)][:2]
    )


def test_an_exact_name_wins(tmp_path):
    assert read(tmp_path, "N,n\n1,2\n", ("n", "N")) == [[2], [1]]


def test_gaps_are_nan(tmp_path):
    np.testing.assert_array_equal(
        read(tmp_path, "size,loss\n1,\n2,N/A\n3\n4,1\n")[1], [np.nan] * 3 + [1]
    )


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("size;loss\n1;1,234\n", "line 2: '1,234' .* `decimal="),
        ("size;loss\n1;0,5\n2;0.25\n", "line 3: .* another decimal mark"),
        ("size,loss\n1,0,5\n", "line 2 has 3 cells"),
        ("size,loss\n1,2\n\n2,abc\n", "line 4: 'abc' in 'loss' is not a number"),
        ("size,Loss,LOSS\n1,2,3\n", "line 1: 'loss' could be columns 2 and 3"),
        ("size,los\n1,2\n", "did you mean 'los'"),
        ('size,loss\n1,"2\n3,4\n', "line 2: .* quotation marks"),
        ("size,loss\n10²,1\n", "not a number"),
        ("size,loss\n", "no rows"),
        ("", "no table"),
        ("size,loss\n1,é\n".encode("cp1252"), "line 2 is not UTF-8"),
    ],
)
def test_refusals_name_the_line_and_the_cause(content, cause, tmp_path):
    with pytest.raises(InputError, match=cause):
        read(tmp_path, content)


def test_the_option_settles_an_ambiguous_mark(tmp_path):
    assert read(tmp_path, "size;loss\n1;1,234\n", decimal="comma")[1] == [1.234]
    assert read(tmp_path, "size;loss\n1;1,234\n", decimal="point")[1] == [1234]


@pytest.mark.parametrize(
    ("limit", "cause"), [("MAX_BYTES", "larger than"), ("MAX_ROWS", "more than 10 rows")]
)
def test_size_limits(limit, cause, tmp_path, monkeypatch):
    monkeypatch.setattr(sheet, limit, 10)
    with pytest.raises(InputError, match=cause):
        read(tmp_path, "size,loss\n" + "1,2\n" * 11)
