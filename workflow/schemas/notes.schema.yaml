$schema: https://json-schema.org/draft/2020-12/schema
description: The notes beside a file of printed numbers. data/printed/README.md explains every key.
type: object
additionalProperties: false
properties:
  name: &text {type: string}
  title: *text
  citation: *text
  remark: *text
  command: *text
  method: *text
  trials: &count {type: integer, minimum: 1}
  quoted: &texts {type: array, items: *text}
  text: *texts
  methods: &text_by_name {type: object, additionalProperties: *text}
  run_as: *text_by_name
  time_references: *text_by_name
  panels: {type: object, additionalProperties: *texts}
  misprints: &annotation
    type: array
    items:
      type: object
      additionalProperties: false
      required: [text]
      properties:
        text: {type: string, minLength: 1}
        table: &patterns {type: [string, number, array]}
        experiment: *patterns
        dataset: *patterns
        algorithm: *patterns
        units: *patterns
        quantity: *patterns
  calibrated: *annotation
  causes: *annotation
  second_rows: *annotation
  quantities:
    type: object
    additionalProperties:
      type: object
      additionalProperties: false
      required: [label]
      if: {required: [function]}
      else: {required: [of]}
      properties:
        label: *text
        kind: {enum: [test, train, size, time, input, other]}
        of: *text
        times: {type: number}
        function: &function {$ref: "config.schema.yaml#/$defs/import_path"}
        beside: *text
  tables:
    type: object
    additionalProperties:
      type: object
      additionalProperties: false
      properties:
        down: {enum: [dataset, algorithm]}
        bold: {type: boolean}
        notes: *texts
  again:
    type: object
    additionalProperties:
      type: object
      additionalProperties: false
      required: [table, experiment, algorithms]
      properties: {table: *text, experiment: *text, algorithms: *texts}
  claims:
    type: array
    items:
      type: object
      additionalProperties: false
      required: [statement, method]
      allOf:
        - {if: {required: [datasets]}, else: {required: [table]}}
        - {if: {required: [function]}, else: {required: [rivals]}}
      properties:
        statement: *text
        where: *text
        quote: *text
        method: *text
        rivals: &some {type: array, minItems: 1, items: *text}
        table: *text
        quantity: *text
        experiment: *text
        datasets: *some
        units: {type: array, minItems: 1, items: *count}
        rival_units: {enum: [larger]}
        per: {enum: [set, rival, size]}
        within: {type: number, exclusiveMinimum: 0}
        share: {type: number, exclusiveMinimum: 0, maximum: 1}
        significant_on: *count
        caveat: *text
        remark: *text
        exhibit: *text
        function: *function
