"""The three kinds of file in which 3D Slicer saves points."""

import json

import pytest
from points_scene import Sampler, ramp

AS_LPS, AS_RAS = ramp(1.5, -2, 0.25), ramp(-1.5, 2, 0.25)
VERSION = "# Markups fiducial file version = 4.11\n"
COLUMNS = "# columns = id,x,y,z,ow,ox,oy,oz,vis,sel,lock,label,desc,associatedNodeID\n"
OLD_ROW = "F_0,1.5,-2,0.25,0,0,0,1,1,1,0,F-1,,\n"
NEW_ROWS = "1,1.5,-2,0.25,0,0,0,1,1,1,0,F-1,,,2,0\n2,0,0,0,0,0,0,1,1,1,0,F-2,,,0,0\n"


@pytest.fixture
def sample(texwarp):
    return Sampler(texwarp)


@pytest.mark.parametrize(
    ("content", "value"),
    [
        (VERSION + COLUMNS + OLD_ROW, AS_RAS),
        (COLUMNS + NEW_ROWS, AS_RAS),
        (VERSION + "# CoordinateSystem = 0\n" + COLUMNS + OLD_ROW, AS_RAS),
        (VERSION + "# CoordinateSystem = RAS\n" + COLUMNS + NEW_ROWS, AS_RAS),
        (VERSION + "# CoordinateSystem = LPS\n" + COLUMNS + NEW_ROWS, AS_LPS),
        (VERSION + "#\u00a0CoordinateSystem\u00a0=\u00a01,,,\n" + COLUMNS + NEW_ROWS, AS_LPS),
        ("# Fiducial List file\n# columns = label,x,y,z,sel,vis\nF,1.5,-2,0.25,1,1\n", AS_RAS),
        ("label,l,p,s,defined,selected\nF-1,1.5,-2,0.25,1,1\nF-2,0,0,0,0,1\n", AS_LPS),
    ],
)
def test_tables_say_their_axes_and_which_points_are_placed(sample, content, value):
    assert sample.values(content) == [value]
    assert ("left out 1 of 2" in sample.messages) == ("F-2" in content)
    # The output has no comments, but names the same points.
    assert sample.values(sample.text(content)) == [value]


def test_axes_in_doubt_are_refused(sample):
    def fiducials(system):
        return f"{VERSION}# CoordinateSystem = {system}\n{COLUMNS}{OLD_ROW}"

    sample.refuses(fiducials("2"), "line 2: the coordinate system '2' is not")
    sample.refuses(fiducials("LPS") + fiducials("RAS"), "line 6: the coordinate system changes")


@pytest.mark.parametrize(
    ("content", "flags"),
    [
        ("# RAS\nx,y,z\n1.5,-2,0.25\n", ""),
        ("Peaks in MNI space\nx,y,z\n1.5,-2,0.25\n", ""),
        ("x,y,z,space\n1.5,-2,0.25,RAS\n", ""),
        ("x,y,z,CoordinateSystem\n1.5,-2,0.25,MNI152NLin2009cAsym\n", ""),
        ("mni_x,mni_y,mni_z\n1.5,-2,0.25\n", "--columns 1,2,3"),
    ],
)
def test_a_hint_of_ras_is_asked_about(sample, content, flags):
    sample.refuses(content, "suggests RAS", "--ras", flags=flags)
    assert sample.values(content, flags + " --ras") == [AS_RAS]


def test_a_hint_of_ras_yields_to_named_axes_and_is_not_sought_in_labels(sample):
    assert sample.values("# MNI, converted\nl,p,s\n1.5,-2,0.25\n") == [AS_LPS]
    assert sample.values("# MNI space, LPS\nx,y,z\n1.5,-2,0.25\n") == [AS_LPS]
    assert sample.values("name,x,y,z\nRAS,1.5,-2,0.25\n") == [AS_LPS]


@pytest.mark.parametrize("name", ["out.xlsx", "out.fcsv", "out.mrk.json"])
def test_a_table_is_not_written_under_the_name_of_another_format(sample, texwarp, name):
    sample.save("x,y,z\n1,2,3\n")
    texwarp.fails(f"sample -i in.nii --points points -o {name}", name, ".csv", status=2)


def markups(position, status="defined", **members):
    points = [
        {"label": "F-1", "position": position, "positionStatus": status},
        {"label": "F-2", "position": "", "positionStatus": "undefined"},
    ]
    return json.dumps({"markups": [{"type": "Fiducial", "controlPoints": points, **members}]})


def test_markups_say_their_axes_and_units(sample):
    lps = "label,x,y,z,description,value\nF-1,1.5,-2,0.25,,116.25\n"
    assert sample.text(markups([1.5, -2, 0.25]), "--ras") == lps
    assert "left out 1 of 2" in sample.messages
    for unit in ["um", "\u00b5m", ["um", "UCUM", "micrometer"]]:
        assert sample.text(markups([1500, -2000, 250], coordinateUnits=unit)) == lps
    assert sample.text(markups([0.15, -0.2, 0.025], coordinateUnits=["cm", "UCUM", ""])) == lps
    ras = sample.text(markups([-1.5, 2, 0.25], coordinateSystem="RAS"))
    assert ras == "label,r,a,s,description,value\nF-1,-1.5,2,0.25,,116.25\n"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (markups([1, 2]), "markup 1: control point 1: the position [1,2]"),
        (markups([1, 2, 3], "undefined."), "the positionStatus 'undefined.'"),
        (markups([1, 2, 3], "missing"), "holds no points that are placed"),
        (markups([1, 2, 3], coordinateSystem="IJK"), "the coordinateSystem 'IJK'"),
        (markups([1, 2, 3], coordinateUnits="px"), "the coordinateUnits 'px'"),
        ('{\n"markups": [}', "parse error at line 2"),
        ("{}", "has no list of markups"),
    ],
)
def test_faults_of_markups_name_their_cause(sample, content, cause):
    sample.refuses(content, cause)


def test_a_deep_nest_does_not_overflow_the_stack(sample):
    nest = 200_000 * "[" + 200_000 * "]"
    sample.refuses(markups("nest").replace('"nest"', nest), "the position [...]")
