"""A tiny study through every stage, then tampered with."""

import json
import shutil
from contextlib import chdir
from dataclasses import replace
from pathlib import Path

import pytest
from studies import assert_every_reference_resolves, edit_yaml, write_tiny_params

from vqaudit.conditions.prompts import PROMPTS
from vqaudit.engine.model import open_model
from vqaudit.engine.store import read_answers, write_answers
from vqaudit.errors import UnavailableError
from vqaudit.layout import STATISTICS, RunName, run_names
from vqaudit.params_file import load_params
from vqaudit.scoring import judge, scores
from vqaudit.study import judging, pins, rerun, runs, stages, verification

RUN = RunName("idefics3", "few", "direct")


@pytest.fixture(scope="module")
def built(tiny, tmp_path_factory):
    folder = tmp_path_factory.mktemp("study")
    with chdir(folder), pytest.MonkeyPatch.context() as patch:
        patch.setenv("VQAUDIT_CACHE", str(tmp_path_factory.mktemp("cache")))
        write_tiny_params(tiny, ["idefics3", "blip"])
        params = load_params()
        pins.pin(params)
        stages.check_stage(params, "few")
        stages.overlap_stage(params, "few")
        judging.judge_check_stage(params)
        for name in run_names(params):
            stages.infer_stage(params, name)
            judging.judge_stage(params, name)
            stages.bertscore_stage(params, name)
            stages.score_stage(params, name)
        stages.statistics_stage(params)
        stages.analysis_stage(params)
        stages.simulation_stage(params)
    return folder


@pytest.fixture(autouse=True)
def study(built, workdir):
    shutil.copytree(built, workdir, dirs_exist_ok=True)


def failures(vqaudit, *options):
    outcome = vqaudit("verify", "--json", *options)
    failed = [check for check in outcome.json["checks"] if check["status"] == "failed"]
    assert (outcome.code, outcome.json["ok"]) == (int(bool(failed)), not failed)
    return {check["level"]: "\n".join(check["differences"]) for check in failed}


def change_first_answer(**changes):
    first, *rest = read_answers(RUN.answers)
    write_answers(RUN.answers, [first.model_copy(update=changes), *rest])
    return first.id


def test_an_honest_study_passes_and_nothing_is_written(vqaudit):
    def state():
        return {path: path.stat().st_mtime_ns for path in Path("results").rglob("*")}

    before = state()
    checks = vqaudit("verify", "--rerun", "--json").json["checks"]
    assert {(check["level"], check["status"]) for check in checks} == {
        (level, "passed") for level in ("aggregates", "data", "scores", "answers")
    }
    assert state() == before


def test_the_chapters_hold_with_no_side_study(monkeypatch, capsys):
    assert_every_reference_resolves(monkeypatch, capsys)


def test_a_changed_statistic_is_named(vqaudit):
    statistics = json.loads(STATISTICS.read_text())
    statistics["runs"][0]["metrics"]["accuracy"]["high"] += 1e-6
    statistics["comparisons"][0]["verdict"] = "better"
    STATISTICS.write_text(json.dumps(statistics))
    found = failures(vqaudit)["aggregates"]
    assert "blip/few/direct metrics accuracy high" in found
    assert "blip/direct - idefics3/direct on few verdict: pinned better" in found
    assert "verdict: pinned better" in vqaudit("verify").out


@pytest.mark.parametrize(
    ("file", "old", "new", "level"),
    [
        ("analysis/ranks.json", '"rank": 1', '"rank": 7', "aggregates"),
        ("simulation.json", '"rate": 0.5', '"rate": 0.6', "aggregates"),
        ("overlap/few.json", '"items": 5', '"items": 6', "data"),
        ("checks/probes.csv", "synonym,1", "synonym,0", "scores"),
    ],
)
def test_a_change_in_a_side_study_is_named(vqaudit, file, old, new, level):
    path = Path("results", file)
    path.write_text(path.read_text().replace(old, new, 1))
    assert "pinned" in failures(vqaudit)[level]


def test_a_changed_setting_is_caught_and_a_changed_order_is_none(vqaudit):
    edit_yaml("params.yaml", lambda p: p.update(models=dict(reversed(p["models"].items()))))
    assert failures(vqaudit) == {}
    edit_yaml("params.yaml", lambda p: p["conditions"]["direct"].update(instruction="Be brief."))
    assert "params: pinned" in failures(vqaudit)["aggregates"]
    assert "params.yaml has changed" in vqaudit("stage", "before-render").err


def test_a_changed_rubric_is_caught(vqaudit, monkeypatch):
    monkeypatch.setattr(judge, "RUBRIC", "Be kind.")
    assert "another answer or rubric" in failures(vqaudit)["scores"]


def test_a_changed_score_is_named(vqaudit):
    pinned = scores.read_scores(RUN.scores, "run")
    pinned.rows.loc[0, "accuracy"] = 1 - pinned.rows.loc[0, "accuracy"]
    scores.write_scores(pinned, RUN.scores)
    found = failures(vqaudit)
    assert f"item {pinned.rows.loc[0, 'id']} accuracy" in found["scores"]
    assert "aggregates" in found


def test_a_changed_reply_is_named_by_rescoring_and_by_rerunning(vqaudit):
    id_ = change_first_answer(text="CT")
    found = failures(vqaudit, "--rerun")
    assert id_ in found["scores"]
    assert f"item {id_} text" in found["answers"]


def test_a_change_in_the_code_that_raised_no_version_is_caught(vqaudit, monkeypatch):
    monkeypatch.setattr(scores, "token_f1", lambda *_: 0.5)
    monkeypatch.setitem(PROMPTS, "direct", replace(PROMPTS["direct"], instruction="Be brief."))
    found = failures(vqaudit, "--rerun")
    assert "token_f1" in found["scores"]
    assert "prompt, pixels or decoding have changed" in found["answers"]


def test_another_token_passes_only_within_the_margin(vqaudit, monkeypatch):
    params = load_params()
    request = runs.requests_of(params, RUN, pins.load_pinned(params, "few"))[0]
    model = open_model(params.models[RUN.model])
    (trace,) = model.trace([replace(request, forced=(40, 41, 42, 43))])
    change_first_answer(**dict(trace.reply()))
    monkeypatch.setitem(rerun.MARGINS, "float32", max(trace.gaps) * 0.99)
    assert "trails the best" in failures(vqaudit, "--rerun")["answers"]
    monkeypatch.setitem(rerun.MARGINS, "float32", max(trace.gaps) * 1.01)
    assert "answers" not in failures(vqaudit, "--rerun")


@pytest.mark.parametrize(
    ("module", "function", "levels"),
    [
        (rerun, "open_model", {"answers"}),
        (verification, "load_pinned", {"data", "scores", "answers"}),
    ],
)
def test_what_is_not_at_hand_is_not_checked(vqaudit, monkeypatch, module, function, levels):
    def unavailable(*_, **__):
        raise UnavailableError("it is elsewhere")

    monkeypatch.setattr(module, function, unavailable)
    outcome = vqaudit("verify", "--rerun", "--json")
    assert outcome.code == 0
    assert {c["level"] for c in outcome.json["checks"] if c["status"] == "not checked"} == levels


def test_data_that_is_not_the_pinned_data_is_refused(vqaudit):
    edit_yaml("params.yaml", lambda params: params["data"]["few"].update(source="embedded,n=6"))
    assert "vqaudit pin" in vqaudit("stage", "run", "infer", *RUN).err
    assert "vqaudit pin" in failures(vqaudit)["data"]
    assert vqaudit("pin").code == vqaudit("stage", "run", "infer", *RUN).code == 0
    assert len(read_answers(RUN.answers)) == 6


@pytest.mark.parametrize("change", [{"precision": "bfloat16"}, {"tiling": True}, "weights"])
def test_a_changed_model_changes_every_fingerprint(vqaudit, tiny, change):
    change = {"source": tiny("idefics3-1")} if change == "weights" else change
    edit_yaml("params.yaml", lambda params: params["models"]["idefics3"].update(change))
    assert "0 rows kept, 5 outdated" in vqaudit("stage", "run", "infer", *RUN).err
