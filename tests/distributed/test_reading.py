"""Parts are read as the one file that they add up to."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from pyarrow import parquet

import clusterviz as cv
from clusterviz import distributed

TWO = cv.Recipe.of(algorithm="kmeans", k=2)
PLAIN = "a,b\n1.5,2.5\n1.6,2.4\n1.4,2.6\n9.5,8.5\n9.6,8.4\n"


@pytest.mark.parametrize(
    ("header", "bodies"),
    [
        pytest.param(
            "a;b", ["1,5;3\n2,25;4\n1200,5;3\n1300,5;4\n", "1.250;3\n1.260;4\n1,750;4\n"], id="decimal mark"
        ),
        pytest.param(
            "a,b", ['"1,5",1.25\n"9,5",9.25\n"9,75",9.5\n', '"1,250",1.250\n"9,250",9.125\n'], id="two marks"
        ),
        pytest.param(
            "a,b", ["25/01/2024,1.5\n28/12/2024,2.5\n", "01/12/2024,1.5\n12/01/2024,1.5\n"], id="date order"
        ),
        pytest.param("a,b", ["1.5,2\n-999,2\n-999,9\n9.5,9\n2.5,3\n", "-999,9\n1.5,2\n"], id="missing code"),
        pytest.param(
            "a,b", ["1.5,2\n2.5,2\n9.5,9\n", ",9\nNA,2\n", "9.5,9\n9.5,9\n"], id="empty and constant"
        ),
        pytest.param("a,b", ["2024-01-01,2\n2024-09-01,9\n2024-09-02,8\n", ",9\n,2\n"], id="no dates"),
        pytest.param(
            "a,b", ["x,2\nx,2\n01,3\ny,3\nx,2\n", "01,2\n01,3\n01,3\n01,3\n"], id="levels in digits"
        ),
        pytest.param("a,b", ["true,2\nfalse,9\ntrue,3\n", "false,8\nfalse,9\n"], id="truth values"),
        pytest.param("a,b", ["1.5,2\n2.5,2\n9.5,9\n8.5,9\n7.5,8\n", "<0.1,9\n"], id="only strays"),
    ],
)
def test_no_part_decides_for_itself(address, save, tmp_path, out, header, bodies):
    (tmp_path / "whole.csv").write_text(f"{header}\n{''.join(bodies)}")
    recipe = TWO.change(columns=["a", "b"])
    whole = cv.cluster(tmp_path / "whole.csv", recipe=recipe)
    pattern = save([f"{header}\n{body}" for body in bodies])

    def lines():
        return [line for path in sorted(out.iterdir()) for line in path.read_text().splitlines()[1:]]

    distributed.run(pattern, recipe, out, address)
    assert lines() == whole.export().decode().splitlines()[1:]
    distributed.assign(pattern, whole.model, out, address, {})
    assert [
        line.removesuffix(f"{header[1]}False") for line in lines()
    ] == whole.export().decode().splitlines()[1:]


def test_a_missing_code_too_rare_to_be_drawn(address, small_sample, groups, save, out):
    frame = groups.copy()
    frame.loc[[5, 15_000], "width"] = -99999
    outcome = distributed.run(
        save([frame[:9_000], frame[9_000:]]), TWO.change(k=3, scale="none"), out, address
    )
    assert outcome.sample.fit.centers == pytest.approx(np.array([[5, 0], [2, 5], [0, 0]]), abs=0.1)


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_row_numbers_are_not_clustered(address, small_sample, groups, save, out, suffix):
    frame = groups.reset_index(names="line")
    outcome = distributed.run(save([frame[:9_000], frame[9_000:]], suffix), TWO, out, address)
    assert outcome.sample.columns == ["width", "height"]


def test_cells_stay_as_typed_and_overrides_reach_every_part(address, save, out):
    text = "Export;of;today\ncode;a;b\n0001;1,50;2\n0002;1,60;3\n=1+1;9,00;9\n"
    outcome = distributed.run(save([text, text]), TWO.change(header_row=1, columns=["a", "b"]), out, address)
    assert (
        out / "part01.csv"
    ).read_text() == "code;a;b;cluster\n0001;1,50;2;0\n0002;1,60;3;0\n'=1+1;9,00;9;1\n"
    assert outcome.sample.recipe.reading == TWO.change(header_row=1).reading


def test_files_without_a_header(address, save, out, written):
    distributed.run(save([PLAIN.removeprefix("a,b\n")] * 2), TWO, out, address)
    assert written().cluster.tolist() == [0, 0, 0, 1, 1] * 2


def test_parquet_keeps_its_types_and_folders(address, tmp_path, out):
    when = pa.array([0, 1, 2], pa.timestamp("ms", "Europe/Paris"))
    both = {"tags": [[1], [], [2]], "when": when}
    pieces = {
        "year=1": pa.table({"a": [1, 2, 9], "b": [1.5, 2.5, 9.5], "shop": ["1", "2", "3"], **both}),
        "year=2": pa.table({"a": [1.5, 9.5, 1.0], "b": pa.nulls(3), "shop": [1, 2, 3], **both}),
    }
    for name, piece in pieces.items():
        (tmp_path / "in" / name).mkdir(parents=True)
        parquet.write_table(piece, tmp_path / "in" / name / "data.parquet")
    (tmp_path / "in" / "_SUCCESS").touch()
    distributed.run(str(tmp_path / "in"), TWO.change(columns=["a", "b"], scale="none"), out, address)
    for (name, piece), labels in zip(pieces.items(), [[0, 0, 1], [0, 1, 0]], strict=True):
        assert (
            parquet.ParquetFile(out / name / "data.parquet")
            .read()
            .equals(piece.append_column("cluster", [labels]))
        )


def test_empty_parts_are_named_and_passed_over(address, save, out):
    pattern = save(["", PLAIN, "a,b\n"])
    save([pd.DataFrame({"a": [], "b": []})], "parquet")
    outcome = distributed.run(pattern.removesuffix(".csv"), TWO, out, address)
    assert [path.name for path in out.iterdir()] == ["part01.csv"]
    assert "Wrote nothing for part00.csv, part00.parquet and part02.csv: no rows." in outcome.notes


def test_a_part_that_lacks_a_column_is_named(address, save, out):
    pattern = save([PLAIN, PLAIN, "a,c\n1.5,2.5\n"])
    with pytest.raises(cv.InputError, match=r"no column “b” in part02\.csv"):
        distributed.run(pattern, TWO, out, address)
    model = cv.cluster(pattern.replace("*", "part00"), recipe=TWO).model
    with pytest.raises(cv.InputError, match=r"no column “b” in part02\.csv"):
        distributed.assign(pattern, model, out, address, {})
    assert not out.exists()
