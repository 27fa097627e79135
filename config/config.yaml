# Your own settings. They override rbfgrow's catalogue, whose config/README.md explains every key.
# While no `study` is named here or with --configfile, the quick study runs. For example:
#
# datasets:
#   runs: {table: runs.csv, target: yield}
# study:
#   name: mine
#   datasets: [runs]
#   algorithms: [CompactRBF, Linear]

algorithms: {}
