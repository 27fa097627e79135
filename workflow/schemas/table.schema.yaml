$schema: https://json-schema.org/draft/2020-12/schema
description: A user's own table, as an entry under `datasets`. config/README.md lists the keys.
type: object
required: [target]
if: {required: [tables]}
else: {required: [table]}
additionalProperties: false
properties:
  table:
    description: A file, relative to the working directory.
    type: string
    minLength: 1
  tables:
    description: In place of `table`, a glob. Each file that matches is a data set.
    type: string
    minLength: 1
  test:
    description: A file of fixed test rows.
    type: string
    minLength: 1
  group: &column
    description: A column's name, or its number from 1.
    type: [string, integer]
  time: *column
  weight: *column
  target: &columns
    description: A column's name or its number from 1, or a list of them.
    type: [string, integer, array]
    items: {type: [string, integer]}
    minItems: 1
  inputs: {<<: *columns, minItems: 0}
  drop: {<<: *columns, minItems: 0}
  categorical: {<<: *columns, minItems: 0}
  task:
    description: By default, a target of labels means classification.
    enum: [regression, classification]
  split:
    description: With random, no column is taken for a batch or a time.
    enum: [auto, random]
  markers:
    description: With none, values such as -999 are not taken for empty cells.
    enum: [auto, none]
  link:
    enum: [auto, identity, log]
  bounds:
    description: auto, none, or the ends, such as "0,100" or [0, null].
    type: [string, array]
  rows:
    description: The only rows to read, as an editor numbers them, such as "12-340" or "12-".
    type: [string, integer]
  names:
    description: The columns' names, as a list or with commas between them.
    type: [string, array]
    items: {type: [string, number]}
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
    description: Row numbers as an editor shows them, such as 2 or "1-3,57", or a list of them.
    type: [string, integer, array]
    items: {type: [string, integer]}
  sheet:
    type: [string, integer]
  date_format:
    description: A strptime format, such as "%d/%m/%Y".
    type: string
  missing:
    description: Words or numbers that stand for an empty cell.
    type: [string, number, array]
    items: {type: [string, number]}
