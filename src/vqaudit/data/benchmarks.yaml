# The catalogue's entries that need no code of their own. `entries.py` explains the keys.

pubmedqa:
  title: PubMedQA
  task: choice
  metric: accuracy, macro-F1
  licence: MIT; the abstracts remain their publishers'
  credit: Jin, Dhingra, Liu, Cohen and Lu, EMNLP 2019
  status: run on real data
  access: Downloaded when needed.
  layout:
    reader: pubmedqa
    files: [ori_pqal.json, test_ground_truth.json]
    labels: ["yes", "no", maybe]
  splits: {test: {part: test}, train: {part: train}}

medqa:
  title: MedQA
  task: choice
  metric: accuracy
  licence: MIT, as usually cited; the questions come from exam-preparation sites
  credit: Jin, Pan, Oufattole, Weng, Fang and Szolovits, 2020
  status: run on real data
  access: Downloaded when needed.
  layout: {options: [options], answer: [answer_idx], tags: {exam: meta_info}}
  splits: {test: {files: [phrases_no_exclude_test.jsonl]}}

medmcqa:
  title: MedMCQA
  task: choice
  metric: accuracy
  licence: Apache-2.0, by its data set card
  credit: Pal, Umapathi and Sankarasubbu, CHIL 2022
  status: run on real data
  access: >-
    `sample`, the first 500 validation questions, is downloaded when needed. For `validation`, run
    `hf download --repo-type dataset openlifescienceai/medmcqa --local-dir {folder}`.
  layout: {id: id, tags: {subject: subject_name}}
  splits:
    sample:
      files: [medmcqa_input.jsonl]
      first: 500
      items_hash: 62be22d30dd6c3100f689b75cf266e865c922f85a57c6dbaf1cfbe9989af86d5
      options_after: "Answer Choices:"
      answer: [label.0]
    validation:
      files: ["**/validation*.parquet"]
      options: [opa, opb, opc, opd]
      answer: [cop]
      key: index

medxpertqa:
  title: MedXpertQA
  task: choice
  metric: accuracy
  licence: MIT
  credit: Zuo et al., ICML 2025
  status: run on real data
  access: >-
    `sample`, its makers' own sample of the text questions, is downloaded when needed. For `text`
    and `mm`, run `hf download --repo-type dataset TsinghuaC3I/MedXpertQA --local-dir {folder}`
    and unzip images.zip there.
  layout:
    id: id
    options: [options]
    options_after: "Answer Choices:"
    answer: [label]
    tags: {question_type: question_type, medical_task: medical_task, body_system: body_system}
  splits:
    sample: {files: [medxpertqa_sampled_text_input.jsonl], answer: [label.0]}
    text: {files: [Text/test.jsonl]}
    mm: {files: [MM/test.jsonl], media: [images], media_path: "images/{}"}

medbullets:
  title: Medbullets
  task: choice
  metric: accuracy
  licence: None stated; the text is Medbullets'
  credit: Chen, Fang, Singla and Dredze, 2024
  status: run on real data
  access: Downloaded when needed. The figures that some questions mention are not supplied.
  layout: {cluster: question, answer: [answer_idx], explanation: explanation}
  splits:
    op4: {files: [medbullets_op4.csv], options: [opa, opb, opc, opd]}
    op5: {files: [medbullets_op5.csv], options: [opa, opb, opc, opd, ope]}

casimedicos:
  title: CasiMedicos
  task: case
  licence: CC BY 4.0
  credit: Sviridova et al., EMNLP 2024
  publish: text
  status: run on real data
  access: Downloaded when needed.
  splits: {test: {reader: casimedicos, files: [casimedicos-arg_EN_test.tsv]}}

iu-xray:
  title: IU X-ray
  task: report
  text_metrics: true
  licence: CC BY-NC-ND 4.0
  credit: Demner-Fushman et al., JAMIA 2016
  status: run on real data
  access: >-
    The reports, and the images of `pictured`, are downloaded when needed. To run a model on
    another split, put its images in {folder}images/: R2Gen's folders (<id>/0.png and 1.png, from
    github.com/zhjohnchan/R2Gen) for `test`, `validation` and `train`, and the PNG files of
    openi.nlm.nih.gov for `medevalkit`.
  layout:
    files: [annotation.json]
    grouped: true
    id: id
    cluster: id
    ask: Write the findings of this chest X-ray study.
    answer: [report]
    media: [image_path]
    media_path: images/{}
  splits:
    test:
      where: {split: test}
      items_hash: 2bac62f98054c83bb9c9dd6a38c2ad937c45445ef0092dbe6acead13b5c89ce4
    validation:
      where: {split: val}
      items_hash: 1e34c64b61d2ab45b20c8e8313e747e2e73311095f3381b27bcae25f7e5a5a87
    train:
      where: {split: train}
      items_hash: 1c951b1a5434eded9212ae2c4da3cdd9f0b6fcd3472f81bca0e9c18d0aabf42b
    medevalkit:
      files: [medevalkit_test.json]
      grouped: false
      ask: &findings-and-impression Write the findings and the impression of this chest X-ray study.
      answer: [findings, impression]
      media: [image]
    pictured:
      reader: open-i
      files:
        - ecgen-radiology/7.xml
        - ecgen-radiology/25.xml
        - ecgen-radiology/54.xml
        - ecgen-radiology/303.xml
        - ecgen-radiology/1900.xml
      ask: *findings-and-impression
      answer: [FINDINGS, IMPRESSION]

pneumoniamnist: &medmnist
  title: PneumoniaMNIST
  task: classification
  metric: accuracy, AUC
  licence: CC BY 4.0
  credit: Yang et al., Scientific Data 2023
  status: run on real data
  access: Downloaded when needed.
  folder: medmnist
  layout:
    reader: arrays
    files: [pneumoniamnist.npz]
    ask: What does this chest X-ray of a child show?
    labels: [normal, pneumonia]
  splits: {test: {part: test}, validation: {part: val}, train: {part: train}}

breastmnist:
  <<: *medmnist
  title: BreastMNIST
  layout:
    reader: arrays
    files: [breastmnist.npz]
    ask: What does this breast ultrasound image show?
    labels: [malignant, normal or benign]
