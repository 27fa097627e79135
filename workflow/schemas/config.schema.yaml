$schema: https://json-schema.org/draft/2020-12/schema
description: The merged config. config/README.md explains every key.
type: object
additionalProperties: false
required: [datasets, algorithms, experiments, studies, seeds_per_job]
properties:
  seeds_per_job: {$ref: "#/$defs/count"}
  datasets:
    type: object
    propertyNames: {$ref: "#/$defs/name"}
    additionalProperties:
      if: {anyOf: [{required: [files]}, {required: [generator]}]}
      then: {$ref: dataset.schema.yaml}
      else: {$ref: table.schema.yaml}
  algorithms:
    type: object
    propertyNames: {$ref: "#/$defs/name"}
    additionalProperties:
      type: object
      additionalProperties: false
      required: [estimator]
      properties:
        estimator: {$ref: "#/$defs/import_path"}
        size: {type: string}
        label: {type: string}
        params: {type: object}
        neurons: {$ref: "#/$defs/sizes"}
        choose_size: {$ref: "#/$defs/sizes"}
        grid: {$ref: "#/$defs/grid"}
        tune: {$ref: "#/$defs/grid"}
        folds: {$ref: "#/$defs/count"}
        rescale: {$ref: "#/$defs/rescale"}
  experiments:
    type: object
    propertyNames: {$ref: "#/$defs/name"}
    additionalProperties:
      type: object
      additionalProperties: false
      required: [datasets, algorithms]
      properties:
        title: {type: string}
        seeds: {$ref: "#/$defs/count"}
        train: {$ref: "#/$defs/train"}
        split_seed: {type: integer, minimum: 0, maximum: 4294967295}
        folds: &folds {type: integer, minimum: 2}
        metrics: &metrics {type: array, uniqueItems: true, items: {$ref: "#/$defs/name"}}
        on_error: &on_error {enum: [stop, record]}
        timeout: &timeout {type: number, exclusiveMinimum: 0}
        scale:
          type: object
          additionalProperties: false
          properties:
            inputs: {$ref: "#/$defs/scaling"}
            target: {$ref: "#/$defs/scaling"}
            fit_on: {enum: [all, train]}
        datasets:
          $ref: "#/$defs/selection"
          additionalProperties:
            type: [object, "null"]
            additionalProperties: false
            properties:
              train: {$ref: "#/$defs/train"}
              seeds: {$ref: "#/$defs/count"}
        algorithms:
          $ref: "#/$defs/selection"
          additionalProperties: {$ref: "#/$defs/entry"}
  studies:
    type: object
    propertyNames: {enum: [quick, paper, frontier, uncertainty]}
    additionalProperties: {$ref: "#/$defs/study"}
  study:
    $ref: "#/$defs/study"
    required: [name]
  exhibits:
    type: object
    propertyNames: {$ref: "#/$defs/name"}
    additionalProperties:
      type: object
      additionalProperties: false
      required: [maker, studies, experiments]
      properties:
        maker: {$ref: "#/$defs/import_path"}
        studies: {$ref: "#/$defs/names"}
        experiments: {type: array, items: {$ref: "#/$defs/name"}}
        reads: {type: array, items: {type: string}}
        tables: {$ref: "#/$defs/titles"}
        figures: {$ref: "#/$defs/titles"}
        files: {type: array, items: {type: string}}
        shows:
          type: object
          additionalProperties:
            type: object
            additionalProperties:
              type: [object, "null"]
              additionalProperties: false
              properties:
                datasets: {$ref: "#/$defs/names"}
                algorithms: {$ref: "#/$defs/names"}

$defs:
  name:
    description: a name of letters, digits, '_', '.' and '-'
    type: string
    pattern: "^[A-Za-z0-9_][A-Za-z0-9_.-]{0,79}$"
  names: {type: array, minItems: 1, uniqueItems: true, items: {$ref: "#/$defs/name"}}
  import_path:
    description: an import path such as sklearn.svm.SVR
    type: string
    pattern: "^[A-Za-z_]\\w*(\\.[A-Za-z_]\\w*)+$"
  count: {type: integer, minimum: 1}
  train: {type: number, exclusiveMinimum: 0}
  titles:
    type: object
    propertyNames: {$ref: "#/$defs/name"}
    additionalProperties: {type: string}
  sizes:
    type: [array, object]
    minItems: 1
    items: {$ref: "#/$defs/count"}
    additionalProperties: false
    required: [from, to]
    properties:
      from: {$ref: "#/$defs/count"}
      to: {$ref: "#/$defs/count"}
  grid: {type: object, additionalProperties: {type: array, minItems: 1}}
  scaling:
    description: "'standard', or a range such as [0, 1]"
    type: [string, array, "null"]
    pattern: ^standard$
    items: {type: number}
    minItems: 2
    maxItems: 2
    uniqueItems: true
  rescale:
    type: object
    additionalProperties: false
    properties:
      inputs: {$ref: "#/$defs/scaling"}
      target: {$ref: "#/$defs/scaling"}
  selection:
    type: [array, object]
    minItems: 1
    minProperties: 1
    items: {$ref: "#/$defs/name"}
    propertyNames: {$ref: "#/$defs/name"}
  entry:
    type: [object, "null"]
    additionalProperties: false
    properties:
      like: {$ref: "#/$defs/name"}
      label: {type: string}
      params: {type: object}
      neurons: {$ref: "#/$defs/sizes"}
      choose_size: {$ref: "#/$defs/sizes"}
      grid: {$ref: "#/$defs/grid"}
      tune: {$ref: "#/$defs/grid"}
      folds: {$ref: "#/$defs/count"}
      rescale: {$ref: "#/$defs/rescale"}
      only: {$ref: "#/$defs/names"}
      seeds: {$ref: "#/$defs/count"}
      store: {type: array, items: {type: string}}
      store_seeds: {$ref: "#/$defs/count"}
      per_dataset:
        type: object
        additionalProperties:
          type: object
          additionalProperties: false
          properties:
            params: {type: object}
            neurons: {$ref: "#/$defs/sizes"}
            choose_size: {$ref: "#/$defs/sizes"}
            tune: {$ref: "#/$defs/grid"}
            folds: {$ref: "#/$defs/count"}
            seeds: {$ref: "#/$defs/count"}
  study:
    type: object
    additionalProperties: false
    properties:
      name: {$ref: "#/$defs/name"}
      title: {type: string}
      experiments: {$ref: "#/$defs/names"}
      datasets: {$ref: "#/$defs/names"}
      skip_datasets: {type: array, items: {$ref: "#/$defs/name"}}
      algorithms: {$ref: "#/$defs/names"}
      seeds: {$ref: "#/$defs/count"}
      max_seeds: {$ref: "#/$defs/count"}
      first_seed: {type: integer, minimum: 0}
      extends: {$ref: "#/$defs/name"}
      reference: {type: string}
      printed: {type: [string, array], minLength: 1, items: {type: string, minLength: 1}}
      sweep:
        type: object
        minProperties: 1
        maxProperties: 1
        properties:
          train: {<<: &values {type: array, minItems: 2, uniqueItems: true}, items: {$ref: "#/$defs/train"}}
          noise: {<<: *values, items: {type: number, minimum: 0}}
        additionalProperties: *values
      folds: *folds
      metrics: *metrics
      on_error: *on_error
      timeout: *timeout
      train: {$ref: "#/$defs/train"}
