"""Series in which positions repeat."""

import numpy as np
import pytest
from dicom_files import at, groups, image, item, position, save, to_nifti, write
from numpy.testing import assert_allclose, assert_array_equal
from pydicom import uid

# [slice, volume]
VALUES = np.arange(2)[:, None] + 10 * np.arange(3)
SHUFFLED = [(1, 2), (0, 0), (0, 2), (1, 1), (1, 0), (0, 1)]


def pixels(z, t):
    return np.full((3, 4), VALUES[z, t], "u2")


def save_series(tags_of, members=SHUFFLED):
    """Neither the names nor the instance numbers follow the time."""
    for number, (z, t) in enumerate(members):
        save(f"scan/{number}.dcm", pixels(z, t), **at(2 * z, InstanceNumber=number) | tags_of(t))


def assert_series(scan, step):
    """A `step` of None is a list, whose unit is not one of time."""
    assert_array_equal(scan.get_fdata()[1, 1], VALUES)
    assert (scan.header.get_xyzt_units()[1] == "sec") == (step is not None)
    assert step is None or scan.header.get_zooms()[3] == pytest.approx(step)


@pytest.mark.parametrize(
    ("tags_of", "step"),
    [
        (lambda t: {"TemporalPositionIdentifier": t + 1, "TemporalResolution": 4500}, 4.5),
        (lambda t: {"AcquisitionNumber": t + 9, "RepetitionTime": 800}, 0.8),
        (lambda t: {"AcquisitionTime": f"1015{7.5 * t + 10}", "RepetitionTime": 4}, 7.5),
        (lambda t: {"AcquisitionTime": f"1015{int(2.5 * t + 10)}", "RepetitionTime": 2500}, 2.5),
        (lambda t: {"AcquisitionTime": ["235958", "000001", "000004"][t]}, 3),
        (lambda t: {"AcquisitionDateTime": f"2020{['0228', '0229', '0301'][t]}1200"}, 86400),
        (lambda t: {"TriggerTime": 40 * t, "RepetitionTime": 3}, 0.04),
        (lambda t: {"FrameReferenceTime": 1000 * [5, 15, 90][t]}, None),
        (lambda t: {"EchoTime": 5 + 7 * t, "RepetitionTime": 30}, None),
        (lambda t: {"ImageType": ["ORIGINAL", "PRIMARY", "MPR"[t]]}, None),
    ],
)
def test_volumes_are_in_their_true_order(texwarp, tags_of, step):
    save_series(tags_of)
    assert_series(to_nifti(texwarp, "scan"), step)


def test_enhanced_file(texwarp):
    frames = [
        position(2 * z)
        | {"FrameContentSequence": item(DimensionIndexValues=[1, z + 1, t + 1])}
        | {"CardiacSynchronizationSequence": item(NominalCardiacTriggerDelayTime=50.0 * t)}
        for z, t in SHUFFLED
    ]
    stored = np.stack([pixels(z, t) for z, t in SHUFFLED])
    save("in.dcm", stored, uid.EnhancedMRImageStorage, **groups(frames))
    assert_series(to_nifti(texwarp), 0.05)


def test_ultrasound_volumes(texwarp):
    frames = [
        {"PlanePositionVolumeSequence": item(ImagePositionVolume=[0.0, 0.0, 2.0 * z])}
        | {"TemporalPositionSequence": item(TemporalPositionTimeOffset=0.25 * t)}
        for z, t in SHUFFLED
    ]
    stored = np.stack([pixels(z, t) for z, t in SHUFFLED])
    save("in.dcm", stored, uid.EnhancedUSVolumeStorage, **groups(frames))
    assert_series(to_nifti(texwarp), 0.25)


@pytest.mark.parametrize(
    "tags", [{"FrameTime": 40}, {"FrameTimeVector": [0, 40, 40]}, {"CineRate": 25}]
)
def test_film(texwarp, tags):
    stored = np.stack([pixels(0, t) for t in range(3)])
    save("in.dcm", stored, uid.UltrasoundMultiFrameImageStorage, SliceThickness=2, **tags)
    film = to_nifti(texwarp)
    assert_array_equal(film.get_fdata()[1, 1], VALUES[:1])
    assert film.header.get_zooms()[3] == pytest.approx(0.04)


@pytest.mark.parametrize("maker", ["standard", "Siemens", "Siemens, in a late block"])
def test_diffusion_gives_a_gradient_table(texwarp, maker):
    b_values, directions = [0, 1000, 1000], [[0.0, 0.0, 0.0], [0.6, 0.8, 0.0], [0.0, 0.6, -0.8]]
    # The second slice numbers its images in another order.
    for number, (z, t) in enumerate([(0, 0), (0, 1), (0, 2), (1, 2), (1, 0), (1, 1)]):
        dataset = image(pixels(z, t), **at(2 * z, InstanceNumber=number))
        if maker != "standard":
            dataset.add_new((0x19, 0xE1 if "late" in maker else 0x10), "LO", "SIEMENS MR HEADER")
            block = dataset.private_block(0x19, "SIEMENS MR HEADER", create=True)
            block.add_new(0x0C, "IS", b_values[t])
            block.add_new(0x0E, "FD", directions[t])
        else:
            dataset.DiffusionBValue = b_values[t]
            dataset.DiffusionGradientOrientation = directions[t]
        write(f"scan/{number}", dataset, uid.ImplicitVRLittleEndian)
    assert_series(to_nifti(texwarp, "scan"), None)
    assert_array_equal(np.loadtxt("out.bval"), b_values)
    # FSL's vectors run along the grid's axes, with x reversed if those are right-handed.
    assert_allclose(np.loadtxt("out.bvec").T, np.multiply(directions, [-1, 1, 1]), atol=1e-6)


@pytest.mark.parametrize("lost", [[(1, 2)], [(0, 0), (1, 1)]])
def test_incomplete_volume_is_an_error(texwarp, lost):
    members = [member for member in SHUFFLED if member not in lost]
    save_series(lambda t: {"TemporalPositionIdentifier": t + 1}, members)
    texwarp.fails("resample -i scan -o out.nii", "volume is incomplete")


def test_inversion_times_that_are_shuffled_across_slices(texwarp):
    times = [100, 400, 900]
    for n, (turn, z) in enumerate(np.ndindex(3, 4)):
        time = times[(turn + z) % 3]
        tags = at(2 * z, InstanceNumber=n + 1, InversionTime=time)
        save(f"scan/{n}.dcm", np.full((4, 4), time, "u2"), **tags)
    assert (to_nifti(texwarp, "scan").get_fdata() == times).all()


@pytest.mark.parametrize(("volumes", "drift"), [(2, 0.2), (2, -0.5), (5, 0.05)])
def test_volumes_that_drift_are_not_merged(texwarp, volumes, drift):
    for n, (t, z) in enumerate(np.ndindex(volumes, 8)):
        tags = at(2 * z + drift * t, AcquisitionNumber=t + 1)
        save(f"scan/{n}.dcm", np.zeros((4, 4), "u2"), **tags)
    texwarp.fails("resample -i scan -o out.nii", "another acquisition")


def test_passes_that_interleave_make_one_volume(texwarp):
    for z in {*range(12)} - {5, 6}:
        save(f"scan/{z}.dcm", np.full((4, 4), z, "u2"), **at(2 * z, AcquisitionNumber=z % 2 + 1))
    assert (to_nifti(texwarp, "scan").get_fdata() == np.arange(12)).all()
