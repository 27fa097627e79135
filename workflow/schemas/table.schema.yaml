$schema: https://json-schema.org/draft/2020-12/schema
description: A user's own table, as an entry under `datasets`. docs/tables.md explains each key.
type: object
required: [table, target]
additionalProperties: false
properties:
  table:
    description: A CSV, TSV, text, .xlsx or Parquet file, relative to the working directory.
    type: string
    minLength: 1
  target: &columns
    description: A column's name or its number from 1, or a list of them.
    type: [string, integer, array]
    items: {type: [string, integer]}
    minItems: 1
  drop: {<<: *columns, minItems: 0}
  categorical: {<<: *columns, minItems: 0}
  task:
    description: By default, a target of labels means classification.
    enum: [regression, classification]
  label:
    description: The name shown in tables and figures.
    type: string
  delimiter:
    description: One character, or comma, semicolon, tab or space.
    type: string
  decimal:
    enum: [".", ","]
  encoding:
    type: string
  header:
    type: boolean
  ignore_rows:
    description: Row numbers as an editor shows them, such as 2 or "1-3,57".
    type: [string, integer]
  sheet:
    type: [string, integer]
  date_format:
    description: A strptime format, such as "%d/%m/%Y".
    type: string
  missing:
    description: Words or numbers that stand for an empty cell.
    type: [string, number, array]
    items: {type: [string, number]}
