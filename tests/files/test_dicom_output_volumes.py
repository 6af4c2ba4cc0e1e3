"""--format dicom keeps what tells the volumes of a series apart."""

from pathlib import Path

import nibabel
import numpy as np
import pydicom
import pytest
from dicom_files import at, image, noise, save, to_nifti, write
from pydicom import uid
from warps import tool

SLICES = 4


def rewritten(texwarp, volumes, modality="MR", **shared):
    """Writes "old" with a dict of tags for each volume, and from it "new". Returns the first slice
    of each new volume."""
    kind = getattr(uid, f"{modality}ImageStorage")
    shared |= {"Modality": modality, "StudyInstanceUID": "2.25.2", "FrameOfReferenceUID": "2.25.3"}
    for n, (volume, z) in enumerate(np.ndindex(len(volumes), SLICES)):
        tags = at(2 * z, InstanceNumber=n + 1, **shared, **volumes[volume])
        save(f"old/{n}.dcm", noise((8, 10), "i2") + n, kind, **tags)
    texwarp(f"resample -i old --size 5,4,{SLICES} -o new --format dicom")
    return [pydicom.dcmread(path) for path in sorted(Path("new").iterdir())[::SLICES]]


def by_dcm2niix(folder):
    Path(f"{folder}_out").mkdir()
    tool(f"dcm2niix -b n -f scan -o {folder}_out {folder}")
    return {path.name: path for path in Path(f"{folder}_out").iterdir()}


@pytest.mark.parametrize("components", ["MP", "P", "RI"])
def test_dcm2niix_tells_the_components_apart(texwarp, components):
    kinds = [{"ImageType": ["ORIGINAL", "PRIMARY", each, "ND"]} for each in components]
    rewritten(texwarp, kinds, Manufacturer="SIEMENS")
    assert by_dcm2niix("new").keys() == by_dcm2niix("old").keys() != {"scan.nii"}


@pytest.mark.parametrize("weights", [[0, 400, 800], [1000]])
def test_b_values_without_directions(texwarp, weights):
    new = rewritten(texwarp, [{"DiffusionBValue": float(b)} for b in weights], RepetitionTime=2000)
    assert [each.DiffusionBValue for each in new] == weights


@pytest.mark.parametrize(
    ("timing", "step"),
    [
        (lambda i: {"TriggerTime": 100 * i, "NominalPercentageOfCardiacPhase": 10.0 * i}, 0.1),
        (lambda i: {"AcquisitionDateTime": f"2020010210150{2 * i}"}, 2),
        (lambda i: {"TemporalPositionIdentifier": i + 1, "TemporalResolution": 1500}, 1.5),
    ],
)
def test_a_ct_keeps_its_phases_and_times(texwarp, timing, step):
    volumes = [timing(i) for i in range(3)]
    for tags, new in zip(volumes, rewritten(texwarp, volumes, "CT"), strict=True):
        assert {name: new.get(name) for name in tags} == tags
    assert to_nifti(texwarp, "new").header["pixdim"][4] == pytest.approx(step)


def test_each_volume_has_its_own_settings(texwarp):
    volumes = [
        {"KVP": 80, "WindowCenter": 40, "WindowWidth": 400, "ConvolutionKernel": "B30"},
        {"KVP": 140, "WindowCenter": 0, "WindowWidth": 800, "ContrastBolusAgent": "Iodine"},
    ]
    new = rewritten(texwarp, volumes, "CT")
    for name in {*volumes[0], *volumes[1]}:
        assert [each.get(name) for each in new] == [each.get(name) for each in volumes]


def test_a_mosaic_that_is_stamped_early_keeps_its_time_step(texwarp, series):
    source = series("mr_series/siemens_mosaic_compressed")
    texwarp(f"resample -i {source} --spacing 8 -o new --format dicom")
    assert to_nifti(texwarp, "new").header["pixdim"][4] == 3
    assert nibabel.load(by_dcm2niix("new")["scan.nii"]).header["pixdim"][4] == pytest.approx(3)


def test_the_private_components_of_ge(texwarp):
    for n, (component, z) in enumerate(np.ndindex(4, SLICES)):
        kind = {"ImageType": ["ORIGINAL", "PRIMARY", "OTHER"], "Manufacturer": "GE MEDICAL SYSTEMS"}
        tags = image(noise((8, 10), "i2"), **at(2 * z, InstanceNumber=n + 1), **kind)
        tags.private_block(0x0043, "GEMS_PARM_01", create=True).add_new(0x2F, "SS", component)
        write(f"old/{n}.dcm", tags)
    texwarp("resample -i old -o new --format dicom")
    assert by_dcm2niix("new").keys() == by_dcm2niix("old").keys() != {"scan.nii"}


def test_a_time_that_has_only_a_year_and_a_zone(texwarp):
    (new,) = rewritten(texwarp, [{"AcquisitionDateTime": "2020+0100"}])
    assert new.AcquisitionDateTime == "2020+0100"
