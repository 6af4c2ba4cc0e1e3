"""--format dicom, read back by dcm2niix, SimpleITK, pydicom and dciodvfy."""

import shutil
import subprocess
from pathlib import Path

import nibabel
import numpy as np
import pydicom
import pytest
import SimpleITK as sitk
from dicom_files import groups, image, item, noise, position, write
from pydicom.uid import generate_uid
from warps import placed, save, tool

MOSAIC, TIME_SERIES = "mr_series/siemens_mosaic_sagittal", "mr_series/ge_time_series"


def write_pet(folder, frames=1):
    """A dynamic scan, with a slope for each slice."""
    Path(folder).mkdir()
    study, uid, space = generate_uid(), generate_uid(), generate_uid()
    for n, (frame, z) in enumerate(np.ndindex(frames, 12)):
        tags = pydicom.Dataset()
        tags.update(
            {
                "SpecificCharacterSet": "ISO_IR 100",
                "SOPClassUID": pydicom.uid.PositronEmissionTomographyImageStorage,
                "SOPInstanceUID": generate_uid(),
                "Modality": "PT",
                "PatientName": "Phantom^Süd",
                "PatientWeight": 70,
                "StudyInstanceUID": study,
                "SeriesInstanceUID": uid,
                "FrameOfReferenceUID": space,
                "SeriesDate": "20200102",
                "SeriesTime": "101500",
                "AcquisitionDate": "20200102",
                "AcquisitionTime": f"10{15 + frame}00",
                "Units": "BQML",
                "CountsSource": "EMISSION",
                "SeriesType": ["DYNAMIC", "IMAGE"],
                "DecayCorrection": "START",
                "DecayFactor": 1 + frame / 100,
                "FrameReferenceTime": 60000 * frame,
                "ActualFrameDuration": 60000,
                "ReconstructionDiameter": 80,
                "ImageIndex": n + 1,
                "InstanceNumber": n + 1,
                "ImagePositionPatient": [-40, -36, 3 * z],
                "ImageOrientationPatient": [1, 0, 0, 0, 1, 0],
                "PixelSpacing": [4, 4],
                "RescaleSlope": round(0.37 * (1 + z + frame), 2),
                "RescaleIntercept": 0,
            }
        )
        drug = pydicom.Dataset()
        drug.update({"RadionuclideTotalDose": 3e8, "RadionuclideCodeSequence": []})
        tags.RadiopharmaceuticalInformationSequence = [drug]
        y, x = np.indices((18, 20))
        pixels = (30000 * np.exp(-((x - 9) ** 2 + (y - 8) ** 2) / 30)).astype("i2")
        tags.set_pixel_data(pixels, "MONOCHROME2", 16, generate_instance_uid=False)
        tags.save_as(f"{folder}/{n}.dcm", enforce_file_format=True)
    return folder


def slices_of(folder):
    return [pydicom.dcmread(path) for path in sorted(Path(folder).iterdir())]


def errors_of(path):
    if shutil.which("dciodvfy") is None:
        pytest.skip("dciodvfy is not installed")
    report = subprocess.run(["dciodvfy", path], capture_output=True, text=True, errors="replace")
    return {line for line in report.stderr.splitlines() if line.startswith("Error")}


def assert_same_image(found, expected, tolerance):
    found, expected = (nibabel.as_closest_canonical(nibabel.load(n)) for n in (found, expected))
    np.testing.assert_allclose(found.affine, expected.affine, atol=1e-3)
    np.testing.assert_allclose(found.get_fdata(), expected.get_fdata(), rtol=0, atol=tolerance)


@pytest.mark.parametrize(
    "job",
    [
        "resample --spacing 3.5",
        "resample --orient RAS --spacing 4,5,6 -u float32",
        "reslice --normal 1,2,5 --slices 5 --spacing 3",
    ],
)
@pytest.mark.parametrize("name", ["ct_tilted", MOSAIC, TIME_SERIES, "pet", "dynamic_pet"])
def test_others_read_it_back(texwarp, request, name, job):
    is_pet = name.endswith("pet")
    source = (
        write_pet(name, 1 + 2 * (name != "pet"))
        if is_pet
        else request.getfixturevalue("series")(name)
    )
    texwarp(f"{job} -i {source} -o expected.nii")
    texwarp(f"{job} -i {source} -o new/ --format dicom")
    expected = nibabel.load("expected.nii")
    # Half a step of 16 bits, and the float32 that readers scale in.
    is_real = expected.get_data_dtype().kind == "f"
    tolerance = is_real * abs(expected.get_fdata()).max() * (0.5 / 32767 + 2e-7)

    tool("dcm2niix -p n -b n -f back -o . new")
    assert_same_image("back.nii", "expected.nii", tolerance)
    texwarp("resample -i new -o ours.nii")
    assert_same_image("ours.nii", "expected.nii", tolerance)
    if expected.ndim == 3:
        sitk.WriteImage(
            sitk.ReadImage(sitk.ImageSeriesReader.GetGDCMSeriesFileNames("new")), "s.nii"
        )
        assert_same_image("s.nii", "expected.nii", tolerance)
    else:
        assert nibabel.load("ours.nii").header["pixdim"][4] == expected.header["pixdim"][4]
    files = sorted(Path("new").iterdir())
    assert errors_of(files[0]) | errors_of(files[-1]) <= errors_of(min(Path(source).iterdir()))


def test_what_is_kept_and_what_is_new(texwarp, series):
    old = slices_of(series("ct_tilted"))
    texwarp("resample -i ct_tilted --spacing 4 -o new --format dicom")
    new = slices_of("new")
    for name in "PatientID", "PatientName", "StudyInstanceUID", "FrameOfReferenceUID", "KVP":
        assert {each.get(name) for each in new} == {old[0].get(name)}
    assert len({each.SeriesInstanceUID for each in new + old}) == 2
    assert len({each.SOPInstanceUID for each in new + old}) == len(new + old)
    assert new[0].ImageType[0] == "DERIVED" and new[0].SliceThickness == 4
    assert new[0].RelatedSeriesSequence[0].SeriesInstanceUID == old[0].SeriesInstanceUID
    for name in "GantryDetectorTilt", "PixelPaddingValue", "ReconstructionDiameter", "TableHeight":
        assert name in old[0] and name not in new[0]
    assert not any(element.is_private for element in new[0].iterall())


@pytest.mark.parametrize("kind", ["CT", "MR"])
def test_an_enhanced_file_gives_classic_slices(texwarp, kind):
    shared = {
        "PixelValueTransformationSequence": item(RescaleSlope=2, RescaleIntercept=-1000),
        "MREchoSequence": item(EffectiveEchoTime=4.5),
        "CTXRayDetailsSequence": item(KVP=120),
        "FrameAnatomySequence": item(FrameLaterality="L"),
    }
    tags = groups([position(2 * z) for z in range(6)], **shared)
    tags |= {"StudyInstanceUID": "2.25.2", "FrameOfReferenceUID": "2.25.3", "Modality": kind}
    storage = getattr(pydicom.uid, f"Enhanced{kind}ImageStorage")
    write("in.dcm", image(noise((6, 8, 10)), storage, **tags))
    texwarp("resample -i in.dcm --spacing 1.5 -u int16 -o expected.nii")
    texwarp("resample -i in.dcm --spacing 1.5 -u int16 -o new --format dicom")
    tool("dcm2niix -p n -b n -f back -o . new")
    assert_same_image("back.nii", "expected.nii", 0)
    first = slices_of("new")[0]
    assert first.SOPClassUID == getattr(pydicom.uid, f"{kind}ImageStorage")
    assert (first.KVP == 120) if kind == "CT" else (first.EchoTime == 4.5)
    assert "SharedFunctionalGroupsSequence" not in first and first.ImageLaterality == "L"
    assert errors_of(min(Path("new").iterdir())) <= errors_of("in.dcm")


def test_pet_keeps_what_suv_needs(texwarp):
    texwarp(f"resample -i {write_pet('pet', 3)} --size 9,9,4 -o new --format dicom")
    new = slices_of("new")
    assert [each.ImageIndex for each in new] == list(range(1, 13))
    assert [each.FrameReferenceTime for each in new[::4]] == [0, 60000, 120000]
    assert (new[0].NumberOfSlices, new[0].NumberOfTimeSlices) == (4, 3)
    assert (new[0].PatientName, new[0].PatientWeight) == ("Phantom^Süd", 70)
    assert (new[0].SeriesTime, new[0].Units, new[0].RescaleIntercept) == ("101500", "BQML", 0)
    assert new[0].RadiopharmaceuticalInformationSequence[0].RadionuclideTotalDose == 3e8


def test_the_frame_of_reference_follows_the_move(texwarp):
    own, other = (slices_of(write_pet(name))[0].FrameOfReferenceUID for name in ("pet", "other"))
    sitk.WriteTransform(sitk.TranslationTransform(3, (1, 2, 3)), "shift.tfm")
    save("grid.nii", np.zeros((8, 8, 8)), placed((8, 8, 8), (3, 3, 3)))

    def frame_after(flags):
        shutil.rmtree("new", ignore_errors=True)
        texwarp(f"resample -i pet {flags} -o new --format dicom")
        (frame,) = {each.FrameOfReferenceUID for each in slices_of("new")}
        return frame

    assert frame_after("-r grid.nii") == own
    assert frame_after("-r other") == own
    assert frame_after("-r other -t shift.tfm") == other
    assert frame_after("-t shift.tfm") not in (own, other)
    assert frame_after("-r grid.nii -t shift.tfm") not in (own, other)


def test_missing_values_become_padding_and_a_slab_has_its_thickness(texwarp):
    write_pet("pet")
    texwarp("resample -i pet --rotate 30 -f nan -o new --format dicom")
    first = slices_of("new")[0]
    assert first.pixel_array[0, 0] == first.PixelPaddingValue == -32768
    texwarp("reslice -i pet --normal axial --slab 9 -o slab --format dicom")
    assert slices_of("slab")[0].SliceThickness == 9


def edit(folder, change):
    for path in Path(folder).iterdir():
        tags = pydicom.dcmread(path)
        tags.update(change(tags))
        tags.save_as(path)


def test_pet_that_needs_the_time_of_each_slice_is_refused(texwarp):
    edit(write_pet("pet"), lambda tags: {"DecayCorrection": "NONE"})
    texwarp("resample -i pet -o one_bed --format dicom")
    edit("pet", lambda tags: {"AcquisitionTime": f"10{15 + tags.ImageIndex // 6}00"})
    texwarp.fails("resample -i pet -o new --format dicom", "decay")


def test_a_long_description_makes_room_for_the_mark(texwarp):
    edit(write_pet("pet"), lambda tags: {"SeriesDescription": "Süd " * 15 + "Ende"})
    texwarp("resample -i pet -o new --format dicom")
    assert slices_of("new")[0].SeriesDescription == "Süd " * 13 + "resampled"


@pytest.mark.parametrize("characters", ["ISO_IR 192", "GB18030", ["", "ISO 2022 IR 87"]])
def test_a_description_is_not_cut_within_a_character(texwarp, characters):
    words = "T1 " + "頭部単純造影検査矢状断脂肪抑制画像高分解能" + "矢状断脂肪抑制"
    tags = {"SpecificCharacterSet": characters, "PatientName": "A", "SeriesDescription": words}
    edit(write_pet("pet"), lambda _: tags)
    texwarp("resample -i pet -o new --format dicom")
    assert slices_of("new")[0].SeriesDescription == words


def test_pet_of_ge_keeps_the_time_of_its_decay_correction(texwarp):
    for path in Path(write_pet("pet")).iterdir():
        tags = pydicom.dcmread(path)
        tags.private_block(0x0009, "OTHER", create=True).add_new(0x0D, "LO", "private")
        tags.private_block(0x0009, "GEMS_PETD_01", create=True).add_new(0x0D, "DT", "202001021010")
        tags.save_as(path)
    texwarp("resample -i pet -o new --format dicom")
    first = slices_of("new")[0]
    assert first.private_creators(0x0009) == ["GEMS_PETD_01"]
    assert first.private_block(0x0009, "GEMS_PETD_01")[0x0D].value == "202001021010"


def test_mapped_values_lose_the_unit_of_the_rescaling(texwarp):
    mapping = item(
        RealWorldValueFirstValueMapped=0,
        RealWorldValueLastValueMapped=32767,
        RealWorldValueIntercept=0.0,
        RealWorldValueSlope=0.25,
    )
    own = {"RescaleType": "normalized", "RealWorldValueMappingSequence": [mapping]}
    edit(write_pet("mr"), lambda tags: own | {"Modality": "MR", "PixelRepresentation": 0})
    texwarp("resample -i mr -o new --format dicom")
    first = slices_of("new")[0]
    assert first.pixel_array.max() * first.RescaleSlope == pytest.approx(7500, rel=1e-4)
    assert "RescaleType" not in first


def test_several_inputs_get_a_folder_each(texwarp):
    texwarp(f"resample -i {write_pet('a')} {write_pet('b')} --size 4 -o new --format dicom")
    assert [len(slices_of(folder)) for folder in sorted(Path("new").iterdir())] == [4, 4]


def test_nothing_is_replaced_or_left_half_written(texwarp):
    write_pet("pet", 2)
    save("plain.nii", np.zeros((8, 8, 8)), np.eye(4))
    texwarp.fails("resample -i pet -o pet --format dicom", "not an empty folder")
    texwarp.fails("resample -i pet -o pet/new --format dicom", "mix")
    texwarp.fails("resample -i pet -o plain.nii --format dicom", "folder", status=2)
    texwarp.fails("resample -i pet -o one.dcm", "--format dicom", status=2)
    texwarp.fails("resample -i pet -o new --format nifti", "extension", status=2)
    texwarp.fails("resample -i plain.nii -r pet -o new --format dicom", "read from DICOM")
    texwarp.fails(
        "reslice -i pet --normal axial --preset bone -o new --format dicom", "window", status=2
    )
    # Only the second volume has values that this type cannot hold.
    edit("pet", lambda tags: {"RescaleSlope": 9 if tags.FrameReferenceTime else 0.5})
    texwarp.fails("resample -i pet --modulate -u int16 -o new --format dicom", "int16")
    Path("new").mkdir()
    texwarp("resample -i pet -o new --format dicom")
    assert len(slices_of("new")) == 24


def test_the_current_folder_is_not_replaced(texwarp, monkeypatch):
    write_pet("pet")
    Path("empty").mkdir()
    monkeypatch.chdir("empty")
    texwarp.fails("resample -i ../pet -o . --format dicom", "current folder")
