"""Planted names, ids, dates and UIDs must reach no output."""

import logging
from pathlib import Path

import pydicom
import pytest
from scans import (
    ROOT_UID,
    SECRETS,
    fresh_notices,  # noqa: F401
    write_dicom,
    write_series,
)


def leaks(*texts):
    return [secret for secret in SECRETS if any(secret in text for text in texts)]


def test_nothing_leaks_from_a_folder_to_the_site(workdir, vqaudit, tiny, caplog):
    caplog.set_level(logging.DEBUG)
    for number in (1, 2):
        folder = workdir / "in" / f"{ROOT_UID}.{number}" / "Quillfeather"
        uid = {"SeriesInstanceUID": f"{ROOT_UID}.9.{number}", "BurnedInAnnotation": "YES"}
        write_series(folder, [10 * number, 50, 90], SeriesDescription="Ondine 20190704", **uid)
    outcomes = [
        vqaudit("questions", "in", "--out", "t.csv"),
        vqaudit("run", "--model", tiny("idefics3"), "--data", "t.csv", "--out", "out/a.jsonl"),
        vqaudit("score", "out/a.jsonl", "--items", "out/items.csv", "--json"),
        vqaudit("explore", "out/a.jsonl", "--out", "out/site"),
    ]
    assert [outcome.code for outcome in outcomes] == [0] * 4, outcomes[1].err
    assert outcomes[2].json["n"] == 4
    assert len(list(Path("out/site/images").iterdir())) == 1
    written = [path for path in Path("out").rglob("*") if path.is_file()]
    said = "".join(outcome.out + outcome.err for outcome in outcomes)
    assert not leaks(said, caplog.text, *(p.name + p.read_text("latin-1") for p in written))
    assert leaks(Path("t.csv").read_text()) == [ROOT_UID]  # The path that tells the series apart.
    assert said.count("burned into") == 1


def test_a_table_over_files_named_by_uid_is_clustered_by_ordinals(workdir, vqaudit):
    rows = [f"Is it a scan?,yes,yes,{ROOT_UID}.{number}.dcm" for number in (7, 7, 8)]
    Path("t.csv").write_text("\n".join(["question,answer,prediction,image", *rows]))
    assert vqaudit("score", "t.csv", "--items", "items.csv", "--json").json["clusters"] == 2
    assert not leaks(Path("items.csv").read_text())


@pytest.mark.parametrize(
    "header",
    [
        {"PhotometricInterpretation": "ZX48151623"},
        {"VOILUTFunction": "ZX48151623", "BitsAllocated": 7},
        {"NumberOfFrames": 19470312},
    ],
)
def test_no_error_quotes_a_header_or_a_uid(workdir, vqaudit, caplog, header):
    path = write_dicom(Path(f"{ROOT_UID}.4711.dcm"), [[1, 2]], **header)
    refused = vqaudit("preview", path, "--out", "a.png")
    assert (refused.code, leaks(refused.err, caplog.text)) == (2, [])
    assert "[UID ending 4711].dcm" in refused.err


def test_no_warning_quotes_a_header(workdir, vqaudit, caplog, recwarn):
    path = write_dicom(Path("a.dcm"), [[1, 2]], SOPInstanceUID="1.2.3.4.5.6.78")
    path.write_bytes(path.read_bytes().replace(b"1.2.3.4.5.6.78", b"Quillfeather.1"))
    assert vqaudit("preview", path, "--out", "a.png").code == 0
    assert not leaks(caplog.text, *(str(warning.message) for warning in recwarn))
    assert pydicom.dcmread(path).SOPInstanceUID
    assert leaks(caplog.text)
