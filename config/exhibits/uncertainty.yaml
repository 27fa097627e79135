exhibits:
  uncertainty_exhibits:
    maker: rbfgrow.papers.uncertainty
    studies: [uncertainty]
    experiments: [uncertainty]
    tables:
      uncertainty_quoted_nll: Negative log-likelihood, beside published values
      uncertainty_quoted_rmse: RMSE, beside published values
      uncertainty_scores: RMSE, negative log-likelihood, coverage and width
      uncertainty_ratios: CatBoost's figures over CompactRBF's
      uncertainty_costs: Sizes and times on each data set
    figures:
      uncertainty_calibration: Calibration of the intervals
    files: [parts/opening.html]
