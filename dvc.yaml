# Stages that need a model or a data set depend on their own params, their data set's hash in
# pins.yaml and a number in versions.py, never on source files. Files that take long to make are
# `persist`: they are also the cache, and a stage recomputes only the rows that a change touches.
stages:
  check:
    matrix:
      data: ${data}
    cmd: vqaudit stage check ${item.data}
    params:
      - data.${item.data}
      - pins.yaml: ["${item.data}"]
      - src/vqaudit/versions.py: [DATA_CHECK]
    outs:
      - results/data/${item.data}.json: {cache: false}

  infer:
    matrix: &runs
      model: ${models}
      data: ${data}
      condition: ${conditions}
    cmd: vqaudit stage run infer ${item.model} ${item.data} ${item.condition}
    params:
      - models.${item.model}
      - data.${item.data}
      - conditions.${item.condition}
      - pins.yaml: ["${item.data}"]
      - src/vqaudit/versions.py: [ENGINE, PIXELS, PROMPTS]
    outs:
      - results/answers/${item.model}/${item.data}/${item.condition}.jsonl:
          {cache: false, persist: true}

  judge:
    matrix: *runs
    cmd: vqaudit stage run judge ${item.model} ${item.data} ${item.condition}
    deps:
      - results/answers/${item.model}/${item.data}/${item.condition}.jsonl
    params:
      - protocol
      - judge.model
      - pins.yaml: ["${item.data}"]
      - src/vqaudit/versions.py: [ENGINE, JUDGE, "PROTOCOLS.${protocol}"]
    outs:
      - results/verdicts/${item.model}/${item.data}/${item.condition}.jsonl:
          {cache: false, persist: true}

  bertscore:
    matrix: *runs
    cmd: vqaudit stage run bertscore ${item.model} ${item.data} ${item.condition}
    deps:
      - results/answers/${item.model}/${item.data}/${item.condition}.jsonl
    params:
      - protocol
      - bertscore
      - pins.yaml: ["${item.data}"]
      - src/vqaudit/versions.py: [BERTSCORE, "PROTOCOLS.${protocol}"]
    outs:
      - results/bertscore/${item.model}/${item.data}/${item.condition}.csv:
          {cache: false, persist: true}

  score:
    matrix: *runs
    cmd: vqaudit stage run score ${item.model} ${item.data} ${item.condition}
    deps:
      - results/answers/${item.model}/${item.data}/${item.condition}.jsonl
      - results/verdicts/${item.model}/${item.data}/${item.condition}.jsonl
      - results/bertscore/${item.model}/${item.data}/${item.condition}.csv
    params:
      - protocol
      - judge
      - bertscore
      - pins.yaml: ["${item.data}"]
      - src/vqaudit/versions.py: [JUDGE, BERTSCORE, "PROTOCOLS.${protocol}"]
    outs:
      - results/scores/${item.model}/${item.data}/${item.condition}.csv: {cache: false}
      - results/scores/${item.model}/${item.data}/${item.condition}.json: {cache: false}

  statistics:
    cmd: vqaudit stage statistics
    deps:
      - results/scores
      - src/vqaudit/analysis
      - src/vqaudit/scoring/scores.py
      - src/vqaudit/stats
    params:
      - models
      - data
      - conditions
      - protocol
      - judge
      - bertscore
      - statistics
    outs:
      - results/statistics.json: {cache: false}
