"""CSV as programs and people really save it. No text changes in silence."""

import gzip
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from helpers import run

NAMES = ['"Old Mill', "B", 'Pier 6" Gun', "D"]
# More than the first MiB, from which the header is found.
FILLER = 150_000


def read(sort, text, flags="--by x,y", name="in.csv"):
    Path(name).write_bytes(text if isinstance(text, bytes) else text.encode())
    report = sort(f"{name} -o out.parquet --force {flags}")
    table = pq.read_table("out.parquet")
    return table.sort_by(table.column_names[0]).to_pydict(), report


@pytest.mark.parametrize("filler", [0, FILLER])
@pytest.mark.parametrize("names", [NAMES, ['"never closed', "B"]])
def test_a_tsv_whose_quotes_do_not_pair_is_read_as_written(sort, filler, names):
    names = ["plain"] * filler + names
    text = "x\ty\tname\n" + "".join(f"{x}\t1\t{name}\n" for x, name in enumerate(names))
    columns, report = read(sort, text, name="in.tsv")
    assert columns["name"] == names and "--quote none" in report
    assert run("sort - -o - --by x", input=text).stdout == text
    for encoded in [run("encode in.tsv --by x,y"), run("encode --by x,y", input=text)]:
        assert [
            line.rpartition("\t")[0] for line in encoded.stdout.splitlines()
        ] == text.splitlines()
        assert encoded.stderr.count("note:") == 1


def test_a_tsv_with_proper_quotes_keeps_its_quoting(sort):
    columns, report = read(sort, 'x\ty\tname\n1\t2\t"a\t""b"""\n')
    assert columns["name"] == ['a\t"b"'] and "note" not in report


@pytest.mark.parametrize("value", [r'"the \"Point\" light"', r'"ends\""', '"Old" Mill'])
@pytest.mark.parametrize("command", ["sort in.csv -o out.parquet", "encode in.csv"])
def test_text_after_a_closing_quote_names_the_flag(value, command):
    Path("in.csv").write_text(f"x,y,name\n1,2,a\n3,4,{value}\n")
    message = run(f"{command} --by x,y", code=1).stderr
    assert "line 3" in message and "--quote" in message


def test_a_stated_quoting_is_followed(sort):
    text = 'x,y,name\n1,2,"the \\"Point\\", C:\\\\ or D:\\x"\n3,4,a\\b\n'
    assert read(sort, text, "--by x --quote backslash")[0]["name"] == [
        'the "Point", C:\\ or D:\\x',
        "a\\b",
    ]
    assert read(sort, 'x,y\n1,"a" b\n', "--by x --quote none")[0]["y"] == ['"a" b']
    Path("in.tsv").write_text('x\ty\n1\t"a" b\n')
    assert "--quote" in sort("in.tsv -o - --by x --quote double", code=1)


CLEAN = {"name": ["a", "b, c"], "x": [1, 3], "y": [2, 4]}


@pytest.mark.parametrize(
    ("text", "note"),
    [
        ('name,x,y\n,degrees_east,degrees_north\na,1,2\n"b, c",3,4\n', "units"),
        ('name, x, y\na, 1, 2\n"b, c", 3, 4\n', None),
        ('x, name, y\n1, a, 2\n3, "b, c", 4\n', None),
        ('name,x,y,\na,1,2,\n"b, c",3,4,\n', None),
        ("name; x; y;\na; 1; 2;\nb, c; 3; 4;\n", None),
    ],
)
def test_a_layout_reads_as_the_clean_file_and_is_copied_as_it_is(sort, text, note):
    columns, report = read(sort, text)
    assert columns == CLEAN
    assert note in report if note else "note" not in report
    assert run("sort in.csv -o - --by x").stdout == text
    Path("keys.csv").write_text(run("encode in.csv --by x,y --bits 3").stdout)
    keys = read(sort, Path("keys.csv").read_text())[0]["key"]
    assert keys == [int(run(f"encode --point {point} --bits 3").stdout) for point in ["1,2", "3,4"]]


@pytest.mark.parametrize("row", ["total,,", "NA,NA,NA"])
def test_a_row_with_no_value_is_kept_and_counted(sort, row):
    for text in [f"name,x,y\n{row}\na,1,2\n", f"name,x,y\na,1,2\n{row}\n"]:
        columns, report = read(sort, text)
        assert len(columns["x"]) == 2 and "1 row has no value to sort by" in report


@pytest.mark.parametrize(
    ("text", "by"),
    [
        ("seat,n\nA1,a\n12E,b\n14W,c\n", "seat"),
        ("day,x\nFeb 1 2020,NA\nFeb 2 2020,1\nFeb 3 2020,3\n", "day,x"),
        ('x, n\n1, "Old Mill\n3, b\n5, Pier 6"\n', "x"),
        ("time,x,n\nUTC,m,\n2020-01-01,1,a\n2020-01-02,1,b\n2020-01-03,1,c\n", "time,n"),
    ],
)
def test_no_row_of_data_is_taken_for_layout(sort, text, by):
    assert "Sorted 3 rows" in read(sort, text, f"--by {by}")[1]


@pytest.mark.parametrize("value", ["-", "$5", "1O"])
def test_a_first_value_that_cannot_be_read_is_no_unit(sort, value):
    assert "line 2" in sort("- -o - --by x", code=1, input=f"x\n{value}\n1\n2\n")


def test_the_extra_field_of_rs_write_table_is_the_rows_name(sort):
    columns, report = read(sort, '"x"\t"y"\n"Mazda"\t1\t2\n"Volvo"\t3\t4\n')
    assert list(columns.values()) == [["Mazda", "Volvo"], [1, 3], [2, 4]] and "row's name" in report


@pytest.mark.parametrize(
    ("header", "flags"),
    [
        ("Longitude,lat_deg", "--by longitude,lat_deg"),
        ("a,b", "--geometry a,b"),
        ("a,b", "--by a,b --type a=number --type b=number"),
    ],
)
def test_coordinates_with_letters_are_degrees(sort, header, flags):
    columns, _ = read(sort, f"{header}\n100.5W,1.5 S\n9°30'10\"W,N2\n", flags)
    longitudes, latitudes = list(columns.values())[:2]
    assert longitudes == [-100.5, pytest.approx(-9.5027778)] and latitudes == [-1.5, 2]


def test_letters_are_degrees_only_where_something_says_so(sort):
    text = "a,b\n12E,9°30'N\n3E,1°S\n"
    assert read(sort, text, "--by a,b")[0] == {"a": ["12E", "3E"], "b": [9.5, -1]}
    token = run("encode --point 12,9.5 --scheme s2-token").stdout.strip()
    assert token in run("encode in.csv --by a,b --scheme s2-token").stdout


@pytest.mark.parametrize(
    ("suffix", "pack"),
    [("gz", gzip.compress), ("zst", lambda text: pa.compress(text, "zstd", asbytes=True))],
)
def test_compressed_csv_is_read_whole_or_refused(sort, suffix, pack):
    packed = pack(b"name,x,y\na,1,2\n") + pack(b'"b, c",3,4\n')
    Path("in").mkdir()
    assert read(sort, packed, name=f"in/a.csv.{suffix}")[0] == CLEAN
    assert run("sort in -o - --by x").stdout == 'name,x,y\na,1,2\n"b, c",3,4\n'
    assert run(f"encode in/a.csv.{suffix} --by x,y --bounds auto").stdout.count("\n") == 3
    Path(f"cut.csv.{suffix}").write_bytes(packed[:-5])
    assert f"cut.csv.{suffix}" in sort(f"cut.csv.{suffix} -o cut.parquet --by x", code=1)


def test_every_spelling_of_nan_is_a_null(sort):
    columns, _ = read(sort, "x,y\n1,-nan\n2,5.5\n3,+NaN\n4,\u2212nan\n")
    assert columns["y"] == [None, 5.5, None, None]


@pytest.mark.parametrize(
    ("texts", "values"),
    [
        (["+4712345678", "22334455"], None),
        (["192.168.100.200", "172.217.160.142"], None),
        (["+4712345678", "-5"], [4712345678, -5]),
        (["+12", "+7"], [12, 7]),
        (["+12345678", "+5"], [12345678, 5]),
        (["192.168.100.200", "1.234.567"], [192168100200, 1234567]),
    ],
)
def test_phone_numbers_and_addresses_stay_text(sort, texts, values):
    columns, _ = read(sort, f"x,y,v\n1,1,{texts[0]}\n2,2,{texts[1]}\n")
    assert columns["v"] == (values or texts)


@pytest.mark.parametrize(
    ("second", "flags", "warns"),
    [("24-03-02", "", True), ("24-03-02", "--type at=dmy", False), ("24-03-99", "", False)],
)
def test_dates_that_could_start_with_the_year_get_a_warning(sort, second, flags, warns):
    _, report = read(sort, f"x,y,at\n1,1,24-01-15\n2,2,{second}\n", f"--by x,y {flags}")
    assert ("could start with it" in report) == warns


@pytest.mark.parametrize(
    "arguments",
    ["decode --into a,b --scheme geohash --decimal comma", "encode --by x,y --column a,b"],
)
def test_a_new_field_that_needs_quotes_is_refused_without_quoting(arguments):
    done = run(f"{arguments} --quote none", code=1, input="key,x,y\nu4pr,1,2\n")
    assert "needs quotes" in done.stderr and done.stdout == ""


def test_a_key_of_letters_is_no_row_of_units():
    done = run("decode --into a,b --scheme geohash", input="key,n\nu4pr,a\n12,b\n")
    assert done.stdout.splitlines()[1].startswith("u4pr,a,10.") and done.stderr == ""
