"""What is built holds the whole product, and works without the features that some systems lack."""

import sys
import tarfile
import zipfile

from hatchling.builders.sdist import SdistBuilder

from hardwon.agents import doctor
from hardwon.recall.embeddings import models
from tests.support.building import ROOT, build_wheel, requirements


def test_a_wheel_built_from_the_sdist_has_every_file_and_dependency(tmp_path):
    with tarfile.open(next(SdistBuilder(str(ROOT)).build(directory=str(tmp_path)))) as sdist:
        sdist.extractall(tmp_path / "unpacked", filter="data")
    (source,) = (tmp_path / "unpacked").iterdir()
    wheel, for_musl = build_wheel(tmp_path, source=source), build_wheel(tmp_path, source=source, musl=True)
    expected = {
        path.relative_to(ROOT / top).as_posix()
        for top in ("store", "tui")
        for path in (ROOT / top).rglob("*")
        if path.is_file() and "__pycache__" not in path.parts
    }
    with zipfile.ZipFile(wheel) as packed:
        assert {name for name in packed.namelist() if ".dist-info/" not in name} == expected
    assert wheel.name.endswith("-any.whl") and "musllinux" in for_musl.name
    only_on_glibc = {line.partition(">")[0] for line in {*requirements(wheel)} - {*requirements(for_musl)}}
    assert only_on_glibc == {"onnxruntime", "tokenizers", "huggingface_hub", "ast-grep-py"}


def test_doctor_the_model_and_the_index_say_what_is_missing(memory, shop, monkeypatch):
    for name in ("ast_grep_py", "onnxruntime", "tokenizers", "huggingface_hub"):
        monkeypatch.setitem(sys.modules, name, None)
    monkeypatch.setattr(models, "_can_run", lambda: False)
    monkeypatch.delenv("HARDWON_SEMANTIC")
    (shop / "cart.py").write_text("def total(): ...\n")
    note = memory.remember("The cart total is in whole cents", files=["cart.py"], symbols=["total"])
    assert note.id in memory.recall("is the cart total in whole cents?").text
    assert "onnxruntime, which has no wheel" in memory.model.status().summary
    assert "ast-grep-py, which has no wheel" in str(memory.sources.index())
    report = doctor.examine(shop)
    assert report.ok and "onnxruntime" in str(report.checks) and "ast-grep-py" in str(report.checks)
