exhibits:
  frontier_budgets:
    maker: rbfgrow.papers.frontier
    studies: [frontier]
    experiments: [frontier, frontier_budgets]
    figures:
      frontier_curves: Test error against size
    tables:
      frontier_equal_size: Each small peer's test error over CompactRBF's, within the same budget
  frontier_tables:
    maker: rbfgrow.papers.frontier
    studies: [frontier]
    experiments: [frontier, frontier_table_12]
    tables:
      frontier_ratios: Each peer's figures over CompactRBF's
      frontier_errors: Test RMSE on ten regression sets
      frontier_table_12: CompactRBF against the ErrCor of Reiner's Table 12
      frontier_costs: Sizes and times on each data set
      frontier_chosen: The values that the peers' searches chose
    files: [parts/opening.html]
  frontier_figures:
    maker: rbfgrow.papers.frontier
    studies: [frontier]
    experiments: [frontier]
    figures:
      frontier_tradeoffs: Test error against size, prediction time and fit time
      frontier_ranks: Critical-difference diagram
      frontier_by_dataset: Test error against size on each data set
