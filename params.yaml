# The study: every model answers every data set under every condition. See docs/study.md.
format: 1

models:
  smolvlm-256m:
    label: SmolVLM-256M
    source: HuggingFaceTB/SmolVLM-256M-Instruct
    revision: d039ab0d4b9311b617e8ffec1d06c8464364aeb3
    precision: float32
    trained_on: [vqa-rad, vqav2, ok-vqa]
  smolvlm-500m:
    label: SmolVLM-500M
    source: HuggingFaceTB/SmolVLM-500M-Instruct
    revision: 753c1752602b5e739af7a7fa6947a635051897a3
    precision: float32
    trained_on: [vqa-rad, vqav2, ok-vqa]
  blip-vqa:
    label: BLIP-VQA
    source: Salesforce/blip-vqa-base
    revision: 787b3d35d57e49572baabd22884b3d5a05acf072
    precision: float32
    trained_on: [vqav2]

data:
  slake: {source: "slake:test"}
  vqa-rad: {source: "vqa-rad:test"}
  vqav2: {source: "vqav2:sample"}
  ok-vqa: {source: "ok-vqa:sample"}
  embedded: {source: embedded}

conditions:
  direct: {prompt: direct}

# What every model scores without the right image. VQA-RAD has no modality tag, so organ stands in.
controls:
  data:
    slake: {images: all}
    vqa-rad: {images: 64}
  conditions:
    no-image: {prompt: direct, image: none}
    swapped: {prompt: direct, image: swapped}
    swapped-alike: {prompt: direct, image: swapped, within: [modality, organ]}

# BLIP takes no instruction, so a prompt cannot change its reply.
prompts:
  models: [smolvlm-256m, smolvlm-500m]
  data:
    slake: {images: 16}
  conditions:
    minimal: {prompt: minimal}
    reason: {prompt: reason}
    structured: {prompt: structured}

protocol: standard

judge:
  model:
    source: HuggingFaceTB/SmolLM2-1.7B-Instruct
    revision: 31b70e2e869a7173562077fd711b654946d38674
    precision: float32
  # An expected rating that rounds to 4. See "The judge" in docs/scoring.md.
  threshold: 3.5

# For roberta-large: source FacebookAI/roberta-large, layer 17.
bertscore:
  source: FacebookAI/roberta-base
  revision: e2da8e2f811d1448a5b465c236feacd80ffbac7b
  layer: 10

statistics:
  primary: accuracy
  families:
    primary: {metric: accuracy}
    overlap: {metric: token_f1}
    judged: {metric: judge_accuracy}
  draws: 10000
  seed: 0
  margin: 0.03

rerun:
  models: [smolvlm-256m]
  data: [embedded]
