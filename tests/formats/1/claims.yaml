# This study's findings. Each is shown in its slot of the chapters, and the build fails when its test
# stops holding. Braces take a number from the results. See docs/report.md.
format: 1

names:
  MEDICAL: '["slake", "vqa-rad"]'
  UNTUNED: '["smolvlm-256m", "smolvlm-500m", "blip-vqa"]'
  tuned: one(gains, model="smolvlm-256m-slake", data="slake")
  transfer: one(tests, family="tuned", a="smolvlm-256m-slake", data="vqa-rad")
  forgetting: where(tests, family="tuned", a="smolvlm-256m-slake", data=["vqav2", "ok-vqa"])
  huatuo: one(gains, model="huatuo-7b", data="slake")
  lookup: one(runs, model="commonest-by-wording", data="slake").metrics.accuracy
  against_lookup: where(tests, family="baselines", data="slake")
  huatuo_lookup: one(against_lookup, a="huatuo-7b")
  primary: where(tests, family="primary")
  rivals: where(tests, family=["primary", "imported"])
  by_metric: where(tests, family=["primary", "token-f1", "judged"])
  alike: where(tests, family="controls", condition_b="swapped-alike")
  erring: where(errors.runs, condition=["direct", "imported"], data=MEDICAL)
  erring_on_slake: where(erring, data="slake")
  wordy: '[p.value for p in where(protocols, model="llava-med-7b", data="slake", metric="accuracy")]'
  kappas: "[judge.agreement['with'][other].rating.kappa for other in ['first', 'second']]"
  hosted: audits.verdicts.judges.first
  medgemma: audits["two-judges"].general["medgemma-4b-it"]
  prompted: audits["huatuo-short"].against.huatuo

claims:
  abstract:
    - says: >-
        **In the one pair that we can control, part of it is real, but far less than the score
        suggests.** Tuning SmolVLM-256M on SLAKE, a set of radiology questions, gives 256M-SLAKE and adds
        {gain(tuned.steps.rules)} of accuracy there. Of these,
        {points(tuned.controls.swapped.difference)} are lost when both models are shown a random other
        image, but only {gain(tuned.controls["swapped-alike"])} when that image is of the same modality
        (@fig-advantage).
      test: >-
        0 < tuned.controls["swapped-alike"].low
        and tuned.controls["swapped-alike"].high < tuned.steps.rules.low / 2
        and tuned.controls.swapped.low > tuned.controls["swapped-alike"].high
    - says: >-
        On the {tuned.steps.unseen.n} questions in new words the gain is {gain(tuned.steps.unseen)}.
        On VQA-RAD, which the base had already trained on, the change is inconclusive:
        {gain(transfer, "+")}.
      test: tuned.steps.unseen.low > 0 and transfer.verdict == "inconclusive"
    - says: >-
        Marking matters too. TinyLLaVA answers in sentences and scores nothing on exact wording;
        extracting its answers cuts HuatuoGPT's lead over it from {points(huatuo.steps.plain.difference)}
        to {points(huatuo.steps.rules.difference)} points.
      test: >-
        huatuo.steps.plain.base == 0 and 0 < huatuo.steps.rules.low
        and huatuo.steps.rules.high < huatuo.steps.plain.low
    - says: >-
        Looking up the commonest training answer to each wording, with no image, scores
        {points(lookup.value)}% on SLAKE, and only the tuned model is shown to beat that
        (@tbl-leaderboard).
      test: '[t.a for t in against_lookup if t.verdict == "better"] == ["smolvlm-256m-slake"]'
