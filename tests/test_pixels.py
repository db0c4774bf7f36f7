"""Pixels, against hand-worked values and pydicom's own transforms."""

import numpy as np
import pydicom
import pytest
from PIL import Image
from pydicom.pixels import apply_color_lut, apply_modality_lut, apply_voi_lut

from vqaudit.data.embedded import package_file
from vqaudit.data.pixels import load_image


def dicom(tmp_path, pixels, photometric, dtype=np.uint16, **header):
    dataset = pydicom.Dataset()
    dataset.SOPClassUID = pydicom.uid.SecondaryCaptureImageStorage
    dataset.set_pixel_data(np.array([pixels], dtype), photometric, 8 * np.dtype(dtype).itemsize)
    dataset.update(header)
    dataset.save_as(tmp_path / "IM0001", enforce_file_format=True)
    return np.asarray(load_image(tmp_path / "IM0001"))[0]


CT = {"RescaleSlope": 1, "RescaleIntercept": -1024, "WindowCenter": 40, "WindowWidth": 400}


@pytest.mark.parametrize(
    ("photometric", "header", "expected"),
    [
        ("MONOCHROME2", CT, [0, 128, 255]),
        ("MONOCHROME1", CT, [255, 127, 0]),
        ("MONOCHROME1", {**CT, "PresentationLUTShape": "INVERSE"}, [255, 127, 0]),
        ("MONOCHROME2", {**CT, "WindowCenter": [40, 900], "WindowWidth": [400, 9]}, [0, 128, 255]),
        ("MONOCHROME2", {**CT, "RescaleSlope": 0.5}, [0, 0, 87]),  # -63.5 / 399 + 0.5
        (
            "MONOCHROME2",
            {**CT, "WindowCenter": 140, "VOILUTFunction": "LINEAR_EXACT"},
            [0, 64, 255],
        ),
        ("MONOCHROME2", {**CT, "WindowCenter": 140, "VOILUTFunction": "SIGMOID"}, [0, 69, 255]),
        ("MONOCHROME2", {**CT, "WindowWidth": 1}, [0, 255, 255]),
        ("MONOCHROME2", {}, [0, 136, 255]),
    ],
)
def test_rescale_window_and_polarity(tmp_path, photometric, header, expected):
    assert dicom(tmp_path, [0, 1064, 2000], photometric, **header)[:, 0].tolist() == expected


def test_a_lookup_table_replaces_the_window(tmp_path):
    table = pydicom.Dataset()
    table.add_new("LUTDescriptor", "US", [3, 10, 12])
    table.add_new("LUTData", "US", [0, 819, 4095])
    grey = dicom(tmp_path, [0, 11, 99], "MONOCHROME2", VOILUTSequence=[table])
    assert grey[:, 0].tolist() == [0, 51, 255]


def test_an_enhanced_object_keeps_its_window_in_functional_groups(tmp_path):
    settings, group = pydicom.Dataset(), pydicom.Dataset()
    settings.update(CT)
    group.update(
        {"PixelValueTransformationSequence": [settings], "FrameVOILUTSequence": [settings]}
    )
    grey = dicom(tmp_path, [0, 1064, 2000], "MONOCHROME2", SharedFunctionalGroupsSequence=[group])
    assert grey[:, 0].tolist() == [0, 128, 255]


def test_ybr_becomes_rgb(tmp_path):
    colours = dicom(tmp_path, [[76, 85, 255], [128, 128, 128]], "YBR_FULL", np.uint8)
    assert colours == pytest.approx(np.array([[255, 0, 0], [128, 128, 128]]), abs=1)


@pytest.mark.parametrize("name", ["SC_ybr_full_422_uncompressed.dcm", "SC_rgb_dcmtk_+eb+cy+n1.dcm"])
def test_real_ybr_colour_bars_start_with_red(name):
    pixel = load_image(package_file("pydicom", name).path).getpixel((50, 4))
    assert pixel == pytest.approx((255, 0, 0), abs=6)


@pytest.mark.parametrize(
    ("package", "name"),
    [("pydicom", "examples_palette.dcm"), ("pydicom-data", "gdcm-US-ALOKA-16.dcm")],
)
def test_palettes_agree_with_pydicom(package, name):
    path = package_file(package, name).path
    dataset = pydicom.dcmread(path)
    expected = apply_color_lut(dataset.pixel_array, dataset) >> 8
    assert np.abs(np.asarray(load_image(path)).astype(int) - expected).max() <= 1


@pytest.mark.parametrize(
    ("package", "name", "inverted"),
    [("pydicom", "693_J2KI.dcm", False), ("pydicom-data", "RG3_J2KI.dcm", True)],
)
def test_real_windows_agree_with_pydicom(package, name, inverted):
    path = package_file(package, name).path
    dataset = pydicom.dcmread(path)
    windowed = apply_voi_lut(apply_modality_lut(dataset.pixel_array, dataset), dataset)
    extremes = apply_voi_lut(np.array([-1e9, 1e9]), dataset)
    expected = np.interp(windowed, extremes, [0, 255])
    ours = np.asarray(load_image(path))[..., 0]
    assert np.abs((255 - ours if inverted else ours) - expected).max() <= 1


def test_a_cine_shows_its_middle_frame():
    path = package_file("pydicom", "examples_ybr_color.dcm").path
    frames = pydicom.pixels.pixel_array(path, decoding_plugin="pillow")
    assert np.array_equal(load_image(path), frames[15])


def test_sixteen_bit_pictures_are_not_clipped(tmp_path):
    Image.fromarray(np.array([[1000, 2000, 6000]], np.uint16)).save(tmp_path / "deep.png")
    assert np.asarray(load_image(tmp_path / "deep.png"))[0, :, 0].tolist() == [0, 51, 255]


def test_exif_rotation_is_applied(tmp_path, vqaudit):
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.new("RGB", (20, 10)).save(tmp_path / "turned.jpg", exif=exif)
    assert vqaudit("preview", tmp_path / "turned.jpg", "--out", tmp_path / "out.png").code == 0
    assert Image.open(tmp_path / "out.png").size == (10, 20)
